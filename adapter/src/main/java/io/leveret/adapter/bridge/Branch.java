package io.leveret.adapter.bridge;

import java.util.Arrays;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** One side's part in a batch. */
record Branch(XAResource resource, Xid xid) {
  Branch start() throws XAException {
    resource.start(xid, XAResource.TMNOFLAGS);
    return this;
  }

  void end() throws XAException {
    resource.end(xid, XAResource.TMSUCCESS);
  }

  /** Returns false if it had no work, and so is over. */
  boolean prepare() throws XAException {
    return resource.prepare(xid) == XAResource.XA_OK;
  }

  void commitInOnePhase() throws XAException {
    end();
    resource.commit(xid, true);
  }

  /** Rolls back a branch that is not prepared, and may be over already or out of reach. */
  void abandon() {
    try {
      resource.end(xid, XAResource.TMFAIL);
    } catch (XAException | RuntimeException ended) {
      // The rollback is what counts.
    }
    discard();
  }

  /** Does so for one that its session has left. */
  void discard() {
    try {
      resource.rollback(xid);
    } catch (XAException | RuntimeException gone) {
      // If it is still there, the next recovery or its timeout ends it.
    }
  }

  boolean isPartnerOf(Branch other) {
    return Arrays.equals(xid.getGlobalTransactionId(), other.xid.getGlobalTransactionId());
  }
}
