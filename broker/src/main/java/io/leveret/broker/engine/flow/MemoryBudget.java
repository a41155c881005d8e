package io.leveret.broker.engine.flow;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Counts the heap that messages take. Above half of the limit memory is tight, and queues page out;
 * above the limit it is exhausted, and publishers wait.
 */
public final class MemoryBudget {
  private static final long MIN_SHARE = 4 << 10;
  private static final long MAX_SHARE = 2 << 20;

  private static final long MIN_IN_TRANSACTIONS = 64 << 10;

  /** A prepared or replicated transaction has to fit in one array. */
  private static final long MAX_IN_TRANSACTIONS = 1 << 30;

  private final long limit;
  private final AtomicLong used = new AtomicLong();
  private final AtomicLong inTransactions = new AtomicLong();
  private final AtomicLong inTransit = new AtomicLong();
  private final AtomicInteger pagedLanes = new AtomicInteger();
  private volatile boolean scarce;
  private volatile boolean exhausted;
  private volatile Runnable whenTight = () -> {};

  public MemoryBudget(long limit) {
    this.limit = limit;
  }

  /**
   * Sets what to call, on any thread and under any lock, when memory is taken while it is tight.
   */
  void whenTight(Runnable listener) {
    whenTight = listener;
  }

  public void add(long bytes) {
    if (bytes == 0) {
      return;
    }
    long now = used.addAndGet(bytes);
    if (scarce != now > limit / 4 * 3) {
      scarce = now > limit / 4 * 3; // If two threads cross here, the next call puts it right.
    }
    if (bytes > 0 && now > limit / 2) {
      if (now > limit) {
        exhausted = true;
      }
      whenTight.run();
    }
  }

  /**
   * Notes bytes that begin, or if negative cease, to wait for a client to take or to finish them.
   */
  public void countInTransit(long bytes) {
    if (bytes != 0) {
      inTransit.addAndGet(bytes);
    }
  }

  long inTransit() {
    return inTransit.get();
  }

  /**
   * Notes bytes that an open transaction holds, unless that would give all of them together more
   * than {@link #transactionLimit}. They cannot be paged, and an alarm would block their commits.
   */
  public boolean tryHoldInTransaction(long bytes) {
    if (inTransactions.addAndGet(bytes) > transactionLimit()) {
      inTransactions.addAndGet(-bytes);
      return false;
    }
    return true;
  }

  public void releaseFromTransaction(long bytes) {
    inTransactions.addAndGet(-bytes);
  }

  public long transactionLimit() {
    return Math.max(MIN_IN_TRANSACTIONS, Math.min(limit / 2, MAX_IN_TRANSACTIONS));
  }

  public long limit() {
    return limit;
  }

  public long used() {
    return used.get();
  }

  public boolean isTight() {
    return used.get() > limit / 2;
  }

  /**
   * Tells whether three quarters of the limit are in use. Then nothing may keep what it could do
   * without, since many small allowances would add up to an alarm that no paging ends.
   */
  public boolean isScarce() {
    return scarce;
  }

  /** Tells whether the limit was passed, and {@link Alarms} has not yet found that over. */
  public boolean isExhausted() {
    return exhausted;
  }

  void endExhaustion() {
    exhausted = false;
  }

  /** Notes that a lane began, or with -1 ceased, to have messages on disk alone. */
  public void countPagedLane(int change) {
    pagedLanes.addAndGet(change);
  }

  /** Returns what one queue may read ahead, or one consumer hold, while memory is short. */
  public long share() {
    return Math.max(MIN_SHARE, Math.min(MAX_SHARE, limit / 16 / (1 + pagedLanes.get())));
  }

  /** Returns what one consumer's unsettled bodies, or one queue's waiting entries, may take now. */
  public long allowance() {
    return scarce ? MIN_SHARE : isTight() ? share() : limit / 8;
  }
}
