package io.leveret.broker.session;

import io.leveret.broker.message.FieldTable;
import org.jspecify.annotations.Nullable;

/**
 * How a subscription takes messages from a queue.
 *
 * @param noAck whether a message is gone as soon as it is polled
 * @param exclusive whether to be the queue's only consumer
 * @param prefetch the most unsettled deliveries, or 0 for no limit
 * @param arguments AMQP's consumer arguments, such as {@code x-priority} and {@value #SELECTOR}
 * @param retry what follows this subscription's failed deliveries, or null for the queue's policy
 */
public record SubscriptionSpec(
    String queue,
    Mode mode,
    boolean noAck,
    boolean exclusive,
    int prefetch,
    FieldTable arguments,
    @Nullable RetryPolicy retry) {
  /** The argument that holds a JMS message selector. A bad one is {@code PRECONDITION_FAILED}. */
  public static final String SELECTOR = "x-selector";

  /**
   * The argument that, if true, honours the header {@code JMSXGroupID}: a message waits while an
   * earlier one of its group is unsettled with another subscription, or is waiting for a retry.
   */
  public static final String GROUPS = "x-message-groups";

  /** The argument that limits it to the one message at a {@link Delivery#place}. */
  public static final String PLACE = "x-place";

  /** The argument that says where to start in a stream, and the header with a message's offset. */
  public static final String STREAM_OFFSET = "x-stream-offset";

  /** The argument that says how many messages to fetch ahead from a broker with standard AMQP. */
  public static final String FETCH_AHEAD = "x-fetch-ahead";

  /** When messages are set aside for a subscription. */
  public enum Mode {
    /** Ahead of its polls, in batches: for a client across a network. */
    PUSH,
    /** One at a time, and only after a poll that found none: no message waits on a busy client. */
    PULL,
    /** As {@link #PULL}, but it does not count as a consumer: AMQP's {@code basic.get}. */
    GET,
    /** Never: its polls walk over the ready messages and leave them. It has nothing to settle. */
    BROWSE
  }

  /** Describes a subscription that acks, with no limits or arguments. */
  public static SubscriptionSpec of(String queue, Mode mode) {
    return new SubscriptionSpec(queue, mode, false, false, 0, FieldTable.EMPTY, null);
  }

  public SubscriptionSpec withArgument(String key, Object value) {
    return new SubscriptionSpec(
        queue, mode, noAck, exclusive, prefetch, arguments.with(key, value), retry);
  }

  public SubscriptionSpec withRetry(RetryPolicy policy) {
    return new SubscriptionSpec(queue, mode, noAck, exclusive, prefetch, arguments, policy);
  }
}
