package io.leveret.broker.session;

import io.leveret.broker.message.Message;

/** A message in a client's hands. */
public interface Delivery {
  /** Returns the number by which the session settles it. Tags count up from 1. */
  long tag();

  Message message();

  /** Returns the number of earlier deliveries that failed. */
  int failedAttempts();

  /** Tells whether a client may have seen it before, which after a crash is any stored message. */
  boolean redelivered();

  /** Returns when it entered the queue, in epoch ms. Its TTL runs from then. */
  long enqueuedAtMs();

  /**
   * Returns its place in the queue, for {@link SubscriptionSpec#PLACE}, or -1 if that is unknown.
   */
  default long place() {
    return -1;
  }

  /** Notes why it failed. If this attempt was its last, the header {@code x-exception} says so. */
  void explainFailure(String cause);

  /** Returns as much of a failure's cause as is kept. */
  static String abridged(String cause) {
    return cause.substring(0, Math.min(cause.length(), 2_000));
  }
}
