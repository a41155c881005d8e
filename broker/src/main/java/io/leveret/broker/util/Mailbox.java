package io.leveret.broker.util;

import io.netty.channel.SingleThreadEventLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Brings work from any thread onto a connection's event loop. However many tasks come, the loop is
 * woken once, and the socket is flushed once after them.
 */
public final class Mailbox implements Executor {
  private final Executor loop;
  private final Runnable turn;
  private List<Runnable> tasks = new ArrayList<>();
  private boolean attended;

  /**
   * Makes an empty mailbox.
   *
   * @param turn calls {@link #runTasks}, deals with a failure, and then flushes
   */
  public Mailbox(Executor loop, Runnable turn) {
    this.loop = loop;
    this.turn = turn;
  }

  @Override
  public void execute(Runnable task) {
    synchronized (this) {
      tasks.add(task);
      if (attended) {
        return;
      }
      attended = true;
    }
    wake();
  }

  /**
   * Posts a task once a future is complete. A stage of that future would swallow what the task
   * throws, and the connection would hang.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The task hears of both outcomes.
  public <T> void after(CompletableFuture<T> awaited, BiConsumer<T, @Nullable Throwable> task) {
    awaited.whenComplete((value, failure) -> execute(() -> task.accept(value, failure)));
  }

  /**
   * Runs the tasks that are here. Those that they add wait for the next turn, so that others get
   * theirs.
   */
  public void runTasks() {
    List<Runnable> due;
    synchronized (this) {
      if (tasks.isEmpty()) {
        return;
      }
      due = tasks;
      tasks = new ArrayList<>();
    }
    due.forEach(Runnable::run);
  }

  /** Drops the tasks that are here. */
  public synchronized void clear() {
    tasks.clear();
  }

  private void wake() {
    try {
      loop.execute(this::attend);
    } catch (RejectedExecutionException stopped) {
      // The broker has stopped, and this connection with it.
    }
  }

  private void attend() {
    turn.run();
    synchronized (this) {
      attended = !tasks.isEmpty();
      if (!attended) {
        return;
      }
    }
    if (loop instanceof SingleThreadEventLoop events && !events.isShuttingDown()) {
      // Netty runs tasks for up to a second before it looks at its sockets again. A busy connection
      // would take all of that, with its acks and the other connections unread.
      events.executeAfterEventLoopIteration(this::wake);
    } else {
      wake();
    }
  }
}
