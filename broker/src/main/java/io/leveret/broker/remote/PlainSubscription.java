package io.leveret.broker.remote;

import io.leveret.broker.amqp.wire.JmsFields;
import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.Message;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.session.SubscriptionListener;
import io.leveret.broker.session.SubscriptionSpec;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A {@code basic.consume}. It keeps what has come, since a requeue would mark that redelivered. */
final class PlainSubscription extends RemoteSubscription {
  private final int prefetch;
  private final long bufferLimit;
  private long bufferedBytes;
  private int generation;

  /** The deliveries of the current consumer tag that are unsettled, by the channel's tags. */
  private final Set<Long> held = new HashSet<>();

  PlainSubscription(
      RemoteSession session, int id, SubscriptionSpec spec, SubscriptionListener listener) {
    super(session, id, spec, listener);
    this.prefetch =
        spec.prefetch() > 0
            ? spec.prefetch()
            : spec.arguments().get(SubscriptionSpec.FETCH_AHEAD) instanceof Number ahead
                ? ahead.intValue()
                : (int) session.connection.connector.option("prefetch", 100);
    this.bufferLimit = session.connection.connector.option("buffer_limit", 0);
  }

  static int idOf(String consumerTag) {
    return Integer.parseInt(consumerTag, 0, consumerTag.indexOf('.'), 10);
  }

  @Override
  CompletableFuture<Decoder> open(WireChannel channel) {
    generation++;
    held.clear();
    channel.callQuietly(Method.BASIC_QOS, PlainSession.qos(prefetch, false));
    return channel.call(
        Method.BASIC_CONSUME,
        Declarations.named(spec.queue())
            .putShortString(consumerTag())
            .putByte(Declarations.bits(false, false, spec.exclusive()))
            .putTable(spec.arguments()));
  }

  void delivered(WireChannel channel, Message message, long tag, boolean redelivered) {
    int failedAttempts =
        message.properties().headers().get("x-delivery-count") instanceof Number count
            ? count.intValue()
            : redelivered ? 1 : 0;
    RemoteDelivery delivery =
        new RemoteDelivery(
            this, channel, message, tag, redelivered, failedAttempts, System.currentTimeMillis());
    if (hasEnded()) {
      giveBack(List.of(delivery));
    } else {
      held.add(tag);
      bufferedBytes = (arrived.isEmpty() ? 0 : bufferedBytes) + message.size();
      add(delivery);
      awaitRoom(channel);
    }
  }

  /** RabbitMQ limits only the number that it sends ahead, so the socket has to limit the bytes. */
  private void awaitRoom(WireChannel channel) {
    try {
      while (bufferLimit > 0 && bufferedBytes > bufferLimit && !hasEnded() && channel.isOpen()) {
        session.wait(100);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  void settled(RemoteDelivery delivery) {
    if (delivery.channel.isOpen()) {
      held.remove(delivery.wireTag);
    }
  }

  /**
   * JMS lets a consumer hold any number of messages, so a full prefetch gets a new consumer tag.
   */
  @Override
  boolean polled(WireChannel channel, @Nullable RemoteDelivery delivery) {
    if (delivery != null && bufferLimit > 0) {
      bufferedBytes -= delivery.message().size();
      session.notifyAll();
    }
    if (delivery != null || held.size() < prefetch || spec.prefetch() > 0 || spec.exclusive()) {
      return false;
    }
    // The new one comes first, or an auto-delete queue would go.
    Encoder cancel = cancellation();
    CompletableFuture<Decoder> unused = open(channel);
    channel.callQuietly(Method.BASIC_CANCEL, cancel);
    return true;
  }

  /** Makes a round trip through the queue. Deliveries may still be on their way after it. */
  @Override
  CompletableFuture<Boolean> drain(WireChannel channel) {
    return channel
        .call(Method.QUEUE_DECLARE, Declarations.declaration(QueueSpec.durable(spec.queue()), true))
        .thenApply(answered -> true);
  }

  @Override
  public void pause() {}

  @Override
  CompletableFuture<?> close(WireChannel channel) {
    CompletableFuture<Decoder> cancelled = channel.call(Method.BASIC_CANCEL, cancellation());
    giveBack(arrived);
    arrived.clear();
    return cancelled;
  }

  private void giveBack(Collection<RemoteDelivery> deliveries) {
    ((PlainSession) session).giveBack(deliveries, JmsFields.Settlement.RELEASE);
  }

  private Encoder cancellation() {
    return new Encoder().putShortString(consumerTag()).putByte(0);
  }

  private String consumerTag() {
    return id + "." + generation;
  }
}
