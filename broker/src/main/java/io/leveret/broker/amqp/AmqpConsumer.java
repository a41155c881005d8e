package io.leveret.broker.amqp;

import io.leveret.broker.amqp.wire.FrameWriter;
import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.Subscription;
import io.leveret.broker.session.SubscriptionListener;
import io.leveret.broker.session.SubscriptionSpec;
import java.util.concurrent.CompletableFuture;

/** One {@code basic.consume}: a subscription, and the tag under which its deliveries go out. */
final class AmqpConsumer implements SubscriptionListener, DeliveryPump.Source {
  private final AmqpChannel channel;
  private final AmqpConnection connection;
  private final byte[] encodedTag;
  private final Runnable whenCancelled;
  private final Subscription subscription;
  private boolean announced;
  private boolean cancelled;

  @SuppressWarnings("NullAway") // The listener only posts to the mailbox, which runs later.
  AmqpConsumer(AmqpChannel channel, String tag, SubscriptionSpec spec, Runnable whenCancelled) {
    this.channel = channel;
    this.connection = channel.connection;
    this.encodedTag = new Encoder().putShortString(tag).toBytes();
    this.whenCancelled = whenCancelled;
    this.subscription = channel.session.subscribe(spec, this);
    subscription.describe(tag);
  }

  CompletableFuture<Void> started() {
    return subscription.started();
  }

  /** The client knows its tag now, so deliveries may go out. */
  void announced() {
    announced = true;
    connection.pump.add(this);
  }

  @Override
  public void ready() {
    connection.mailbox.execute(() -> connection.pump.add(this));
  }

  @Override
  public void cancelled() {
    connection.mailbox.execute(
        () -> {
          if (!isFinished()) {
            whenCancelled.run();
            finish();
            if (connection.handshake.clientSupports("consumer_cancel_notify")) {
              channel.send(Method.BASIC_CANCEL, new Encoder().putRaw(encodedTag).putBoolean(true));
            }
          }
        });
  }

  @Override
  public boolean deliver(long bytes) {
    FrameWriter out = connection.out;
    for (long end = out.totalBytes() + bytes; out.totalBytes() < end; ) {
      Delivery delivery = isFinished() || !announced ? null : subscription.poll();
      if (delivery == null) {
        return false;
      }
      out.deliver(channel.number, encodedTag, delivery);
    }
    return true;
  }

  /** Sends what the queue has already given it, as far as the socket allows, and ends. */
  void finish() {
    deliver(connection.pump.room());
    cancelled = true;
    subscription.cancel();
  }

  @Override
  public boolean isFinished() {
    return cancelled || channel.hasEnded();
  }

  @Override
  public void pause() {
    subscription.pause();
  }
}
