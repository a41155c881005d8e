package io.leveret.broker.util;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadFactory;
import java.util.function.Supplier;

/** Makes named daemon threads and remembers them, so that their owner can leave none behind. */
public final class OwnedThreads implements ThreadFactory {
  private final String name;
  private final ThreadFactory kind;
  private final List<Thread> made = new CopyOnWriteArrayList<>();

  public OwnedThreads(String name) {
    // Inheriting an application's thread-locals would pin its classes.
    this(name, task -> new Thread(null, task, name, 0, false));
  }

  public OwnedThreads(String name, ThreadFactory kind) {
    this.name = name;
    this.kind = kind;
  }

  /**
   * Runs a task on a thread of its own, and waits. The caller's interrupts cannot close files under
   * the task, and the caller's thread is left with no thread-local of ours.
   */
  public static <T> T call(String name, Supplier<T> task) {
    CompletableFuture<T> result = CompletableFuture.supplyAsync(task, work -> run(name, work));
    try {
      return result.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException thrown ? thrown : e;
    }
  }

  /** Does what {@link #call} does, for a task that handles its own failures. */
  public static void run(String name, Runnable task) {
    OwnedThreads threads = new OwnedThreads(name);
    threads.newThread(task).start();
    threads.join();
  }

  @Override
  public Thread newThread(Runnable task) {
    Thread thread = kind.newThread(task);
    thread.setName(name + "-" + (made.size() + 1));
    thread.setDaemon(true);
    thread.setContextClassLoader(OwnedThreads.class.getClassLoader());
    made.add(thread);
    return thread;
  }

  /** Waits for them all to end. An interrupt does not cut that short, and is kept. */
  public void join() {
    boolean interrupted = false;
    for (Thread thread : made) {
      while (thread.isAlive()) {
        try {
          thread.join();
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
