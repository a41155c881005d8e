package io.leveret.broker.remote;

import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Message;
import io.leveret.broker.session.Delivery;

/**
 * A delivery from a channel. Its session gives it a tag of its own when it is polled, since the
 * channel's tags start again after a reconnection.
 */
final class RemoteDelivery implements Delivery {

  final RemoteSubscription source;
  final WireChannel channel;
  final long wireTag;
  final long arrivedAtNs = System.nanoTime();
  long tag;
  private final Message message;
  private final boolean redelivered;
  private final int failedAttempts;
  private final long enqueuedAtMs;

  RemoteDelivery(
      RemoteSubscription source,
      WireChannel channel,
      Message message,
      long wireTag,
      boolean redelivered,
      int failedAttempts,
      long enqueuedAtMs) {
    this.source = source;
    this.channel = channel;
    this.message = message;
    this.wireTag = wireTag;
    this.redelivered = redelivered;
    this.failedAttempts = failedAttempts;
    this.enqueuedAtMs = enqueuedAtMs;
  }

  @Override
  public long tag() {
    return tag;
  }

  @Override
  public Message message() {
    return message;
  }

  @Override
  public int failedAttempts() {
    return failedAttempts;
  }

  @Override
  public boolean redelivered() {
    return redelivered;
  }

  @Override
  public long enqueuedAtMs() {
    return enqueuedAtMs;
  }

  @Override
  public void explainFailure(String cause) {
    if (channel.wire.extended) {
      channel.send(
          Method.JMS_EXPLAIN,
          WireChannel.unanswered().putLong(wireTag).putLongString(Delivery.abridged(cause)));
    }
  }
}
