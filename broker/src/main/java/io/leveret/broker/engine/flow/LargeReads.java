package io.leveret.broker.engine.flow;

import io.leveret.broker.store.Store;
import io.leveret.broker.util.Timers;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;

/**
 * Lets large bodies come back from the disk one read at a time, and none while those that are on
 * their way fill the budget. A read brings at least one message whatever its size, so a crowd of
 * consumers would otherwise take a body each, and with that the heap. Thread-safe.
 */
public final class LargeReads {
  private static final int LARGE_BYTES = 64 << 10;
  private static final long RETRY_MS = 10;

  private final MemoryBudget memory;
  private final Store journal;
  private final Timers timers;
  private final Deque<Runnable> waiting = new ArrayDeque<>();
  private boolean running;

  public LargeReads(MemoryBudget memory, Store journal, Timers timers) {
    this.memory = memory;
    this.journal = journal;
    this.timers = timers;
  }

  public static boolean isLarge(long bytes) {
    return bytes > LARGE_BYTES;
  }

  /** Starts a read on a worker, in its turn. It must run what it is given once it has ended. */
  public void inTurn(Consumer<Runnable> read) {
    boolean idle;
    synchronized (this) {
      waiting.add(() -> read.accept(() -> timers.execute(this::next)));
      idle = !running;
      running = true;
    }
    if (idle) {
      timers.execute(this::next);
    }
  }

  private void next() {
    Runnable turn;
    synchronized (this) {
      running = !waiting.isEmpty();
      if (!running) {
        return;
      }
      // Only what ends by itself counts here: consumers must be able to end any other shortage.
      boolean full = memory.inTransit() + journal.pendingBytes() > memory.limit();
      turn = full ? () -> timers.schedule(this::next, RETRY_MS) : waiting.remove();
    }
    turn.run();
  }
}
