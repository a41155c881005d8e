package io.leveret.broker.amqp;

import io.leveret.broker.amqp.wire.FrameWriter;
import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.Message;
import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.RetryPolicy;
import io.leveret.broker.session.SubscriptionListener;
import io.leveret.broker.session.SubscriptionSpec;
import io.leveret.broker.session.window.Supply;
import java.util.concurrent.CompletableFuture;

/** One {@code jms.subscribe}: a {@link Supply}, and the id under which its deliveries go out. */
final class JmsConsumer implements SubscriptionListener, DeliveryPump.Source {
  private final AmqpChannel channel;
  private final JmsMethods methods;
  private final int id;
  private final SubscriptionSpec spec;
  private final Supply supply;
  private boolean cancelled;

  @SuppressWarnings("NullAway") // The listener only posts to the mailbox, which runs later.
  JmsConsumer(AmqpChannel channel, JmsMethods methods, int id, SubscriptionSpec spec) {
    this.channel = channel;
    this.methods = methods;
    this.id = id;
    this.spec = spec;
    this.supply = new Supply(channel.session, spec, this);
    supply.subscription().describe("jms-" + id);
  }

  CompletableFuture<Void> started() {
    return supply.subscription().started();
  }

  @Override
  public void ready() {
    channel.connection.mailbox.execute(() -> channel.connection.pump.add(this));
  }

  @Override
  public void cancelled() {
    channel.connection.mailbox.execute(
        () -> {
          if (!isFinished()) {
            cancel();
            channel.send(Method.JMS_CANCELLED, new Encoder().putInt(id));
          }
        });
  }

  void grant(int messages, int bytes) {
    supply.grant(messages, bytes);
    channel.connection.pump.add(this);
  }

  /** Delivers a message if there is one, and tells whether there is none, nor one on its way. */
  boolean drain() {
    return isFinished()
        || (channel.connection.pump.room() > 0 && !deliver(1) && supply.isDrained());
  }

  @Override
  public boolean deliver(long bytes) {
    FrameWriter out = channel.connection.out;
    for (long end = out.totalBytes() + bytes; out.totalBytes() < end; ) {
      Delivery delivery = isFinished() ? null : supply.poll();
      if (delivery == null) {
        return false;
      }
      send(delivery);
    }
    return true;
  }

  void recall(long lastTaken) {
    pause();
    supply.recall(lastTaken);
  }

  void cancel() {
    if (!cancelled) {
      cancelled = true;
      supply.subscription().cancel();
    }
  }

  @Override
  public boolean isFinished() {
    return cancelled || channel.hasEnded();
  }

  @Override
  public void pause() {
    if (!isFinished()) {
      supply.subscription().pause();
    }
  }

  private void send(Delivery delivery) {
    Message message = delivery.message();
    RetryPolicy retry = spec.retry();
    if (retry != null && retry.endsWith(delivery)) {
      methods.onLastAttempt(delivery);
    }
    channel.send(
        Method.JMS_DELIVER,
        new Encoder()
            .putInt(id)
            .putLong(delivery.tag())
            .putBoolean(delivery.redelivered())
            .putInt(delivery.failedAttempts())
            .putLong(delivery.enqueuedAtMs())
            .putRaw(message.address().encoded()));
    channel.connection.out.content(channel.number, message);
  }
}
