package io.leveret.broker.engine.flow;

import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.leveret.broker.store.Store;
import io.leveret.broker.util.Timers;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Watches memory and disk. While memory is tight it has queues page out; while either runs short it
 * holds publishers back. It runs only while there is something to watch.
 */
public final class Alarms {
  private static final System.Logger LOG = System.getLogger(Alarms.class.getName());
  private static final String LOW_ON_MEMORY = "low on memory";
  private static final long BUSY_REVIEW_MS = 2;
  private static final long QUIET_REVIEW_MS = 50;
  private static final CompletableFuture<Void> CLEAR = completedFuture(null);

  private final MemoryBudget memory;
  private final Store journal;
  private final Timers timers;
  private final Supplier<List<? extends Pageable>> queues;
  private final AtomicBoolean reviewing = new AtomicBoolean();
  private volatile CompletableFuture<Void> cleared = CLEAR;
  private volatile @Nullable String reason;
  private long usedAfterFruitlessSweep;

  public Alarms(
      MemoryBudget memory,
      Store journal,
      Timers timers,
      Supplier<List<? extends Pageable>> queues) {
    this.memory = memory;
    this.journal = journal;
    this.timers = timers;
    this.queues = queues;
    memory.whenTight(this::startReviews);
  }

  /** Returns why publishers must wait, or null. */
  public @Nullable String reason() {
    if (reason == null && (memory.isExhausted() || cause(memory.limit()) != null)) {
      raise();
    }
    return reason;
  }

  /** Completes when no alarm is on. */
  public CompletableFuture<Void> cleared() {
    return reason() == null ? CLEAR : cleared;
  }

  private @Nullable String cause(long memoryLimit) {
    if (journal.isShortOfSpace() && !journal.isStopped()) {
      return "low on disk";
    }
    return memory.used() + journal.pendingBytes() > memoryLimit ? LOW_ON_MEMORY : null;
  }

  private synchronized void raise() {
    String cause = memory.isExhausted() ? LOW_ON_MEMORY : cause(memory.limit());
    if (reason == null && cause != null) {
      cleared = new CompletableFuture<>();
      reason = cause;
      LOG.log(WARNING, "Leveret is " + cause + ": publishers wait until consumers free some");
    }
    startReviews();
  }

  private void startReviews() {
    if (!reviewing.get() && reviewing.compareAndSet(false, true)) {
      timers.execute(this::review);
    }
  }

  private void review() {
    // Paged messages stay in memory until they are written, so the journal sets the pace.
    boolean busy = journal.pendingBytes() > memory.limit() / 8 || sweep();
    clearIfOver();
    if (busy || reason != null) {
      timers.schedule(this::review, busy ? BUSY_REVIEW_MS : QUIET_REVIEW_MS);
      return;
    }
    timers.schedule(this::endReviews, QUIET_REVIEW_MS);
  }

  private void endReviews() {
    reviewing.set(false);
    if (reason() != null || (memory.isTight() && memory.used() != usedAfterFruitlessSweep)) {
      startReviews();
    }
  }

  /** Pages out toward a quarter of the limit, and tells whether that freed anything. */
  private boolean sweep() {
    if (isRelieved() || memory.used() == usedAfterFruitlessSweep || journal.isStopped()) {
      return false;
    }
    List<? extends Pageable> all = queues.get();
    boolean freed = sweep(all, 2 * memory.share()) || (memory.isTight() && sweep(all, 0));
    usedAfterFruitlessSweep = freed ? 0 : memory.used();
    return freed;
  }

  private boolean sweep(List<? extends Pageable> all, long keepBytes) {
    boolean freed = false;
    for (int i = 0;
        i < all.size() && !isRelieved() && !(freed && journal.pendingBytes() > memory.limit() / 8);
        i++) {
      freed |= all.get(i).pageOut(keepBytes);
    }
    return freed;
  }

  private boolean isRelieved() {
    return memory.used() <= memory.limit() / 4;
  }

  private void clearIfOver() {
    CompletableFuture<Void> waiting;
    synchronized (this) {
      if (reason() == null || cause(memory.limit() / 8 * 7) != null) {
        return;
      }
      LOG.log(INFO, "Leveret is no longer " + reason + ": publishers go on");
      memory.endExhaustion();
      reason = null;
      waiting = cleared;
    }
    waiting.complete(null);
    queues.get().forEach(Pageable::resume);
  }
}
