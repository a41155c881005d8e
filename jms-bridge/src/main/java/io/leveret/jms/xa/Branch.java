package io.leveret.jms.xa;

import io.leveret.broker.session.Transaction;
import java.util.concurrent.TimeUnit;

/** A branch that is not yet prepared. After that the broker alone remembers it. */
final class Branch {
  final BranchXid xid;
  final Transaction transaction;
  private final long startedAtNs = System.nanoTime();
  private final long timeoutNs;

  /** Zero, or the {@code XA_RB} code that says why it cannot commit. */
  volatile int doom;

  Branch(BranchXid xid, Transaction transaction, int timeoutSeconds) {
    this.xid = xid;
    this.transaction = transaction;
    this.timeoutNs = TimeUnit.SECONDS.toNanos(timeoutSeconds);
  }

  boolean isOverdueBy(long graceNs) {
    return timeoutNs > 0 && System.nanoTime() - startedAtNs > timeoutNs + graceNs;
  }
}
