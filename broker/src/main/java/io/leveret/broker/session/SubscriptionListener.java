package io.leveret.broker.session;

/**
 * Wakes a subscription's owner. It is called on any thread, often under a queue's lock, so it may
 * only signal: it must not block, call the broker, or take a lock that is held around such calls.
 */
public interface SubscriptionListener {
  /** A poll may find something, or find the queue drained. */
  void ready();

  /** The queue was deleted, and the subscription is over. */
  void cancelled();
}
