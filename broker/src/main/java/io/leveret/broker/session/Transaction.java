package io.leveret.broker.session;

import java.util.concurrent.CompletableFuture;

/**
 * Publishes and settlements that take effect together, in one atomic journal write. Consumers see
 * its messages only once that write is synced. Thread-safe. Once it is prepared or over, a session
 * that tries to add to it gets {@code PRECONDITION_FAILED}.
 */
public interface Transaction {
  /** Tells whether it holds no work. */
  boolean isEmpty();

  /**
   * Makes the work survive a crash, undecided, until {@link #commit} or {@link #rollback}. Failure
   * means what it does for a commit.
   */
  CompletableFuture<Void> prepare(BranchId id);

  /**
   * Completes once the work is synced. If it fails with {@code PRECONDITION_FAILED}, a full queue
   * refused a message or the transaction was over, and it is rolled back. After any other failure
   * the store has stopped, and the next start shows the outcome.
   */
  CompletableFuture<Void> commit();

  /**
   * Drops the publishes, and requeues the deliveries as {@link Session#nack} does. It does nothing
   * to a transaction that is over.
   */
  CompletableFuture<Void> rollback();
}
