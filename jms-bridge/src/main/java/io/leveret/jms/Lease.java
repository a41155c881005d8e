package io.leveret.jms;

import io.leveret.jms.link.Channels;

/** One JMS session's hold on broker sessions. In a container it is the pool's connection handle. */
public final class Lease {
  private volatile Channels channels;
  private volatile Lender lender;
  private volatile Runnable onRevoked = () -> {};

  /** The owner of the channels. */
  public interface Lender {
    /** The session has closed. */
    void released(Lease lease);

    /** The session has moved to another lender. */
    default void transferred(Lease lease) {}
  }

  public Lease(Channels channels, Lender lender) {
    this.channels = channels;
    this.lender = lender;
  }

  /** Moves the session's later work to other channels. */
  public void transfer(Channels others, Lender newLender) {
    lender.transferred(this);
    channels = others;
    lender = newLender;
  }

  /** Closes the session, because the lender needs its channels back. */
  public void revoke() {
    onRevoked.run();
  }

  public void release() {
    lender.released(this);
  }

  public Channels channels() {
    return channels;
  }

  void onRevoked(Runnable action) {
    onRevoked = action;
  }
}
