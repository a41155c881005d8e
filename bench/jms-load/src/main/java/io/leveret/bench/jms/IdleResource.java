package io.leveret.bench.jms;

import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** A resource that costs nothing and votes yes, and so makes the server commit in two phases. */
final class IdleResource implements XAResource {
  private volatile boolean prepared;

  boolean wasPrepared() {
    return prepared;
  }

  @Override
  public int prepare(Xid xid) {
    prepared = true;
    return XA_OK;
  }

  @Override
  public boolean isSameRM(XAResource other) {
    return other == this;
  }

  @Override
  public void start(Xid xid, int flags) {}

  @Override
  public void end(Xid xid, int flags) {}

  @Override
  public void commit(Xid xid, boolean onePhase) {}

  @Override
  public void rollback(Xid xid) {}

  @Override
  public void forget(Xid xid) {}

  @Override
  public Xid[] recover(int flags) {
    return new Xid[0];
  }

  @Override
  public int getTransactionTimeout() {
    return 0;
  }

  @Override
  public boolean setTransactionTimeout(int seconds) {
    return false;
  }
}
