package io.leveret.broker.session;

/**
 * What follows a failed delivery: a wait that grows with each attempt, while other messages go on,
 * and at the limit the queue's dead-letter exchange, or else the queue {@value #PARKING_QUEUE}.
 *
 * @param maxAttempts deliveries in all, the first included; 0 for no limit
 */
public record RetryPolicy(int maxAttempts, long firstDelayMs, double multiplier, long maxDelayMs) {
  /** Takes the messages that are past their limit and have no dead-letter route. */
  public static final String PARKING_QUEUE = "DLQ";

  /** Requeues at once, for ever. */
  public static final RetryPolicy NONE = new RetryPolicy(0, 0, 1, 0);

  public boolean isExhaustedBy(int attempts) {
    return maxAttempts > 0 && attempts >= maxAttempts;
  }

  /** Returns the wait after that many failed attempts. */
  public long delayMsAfter(int attempts) {
    return (long) Math.min((double) maxDelayMs, firstDelayMs * Math.pow(multiplier, attempts - 1));
  }

  /** Tells whether a delivery is its message's last, should it fail. */
  public boolean endsWith(Delivery delivery) {
    return isExhaustedBy(delivery.failedAttempts() + 1);
  }
}
