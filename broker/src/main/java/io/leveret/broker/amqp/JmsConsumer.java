package io.leveret.broker.amqp;

import io.leveret.broker.amqp.wire.FrameWriter;
import io.leveret.broker.amqp.wire.JmsFields;
import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.Message;
import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.RetryPolicy;
import io.leveret.broker.session.Subscription;
import io.leveret.broker.session.SubscriptionListener;
import io.leveret.broker.session.SubscriptionSpec;
import java.util.ArrayDeque;
import java.util.Deque;

/** One {@code jms.subscribe}: it delivers against credit, and takes back what was not used. */
final class JmsConsumer implements SubscriptionListener, DeliveryPump.Source {
  private final AmqpChannel channel;
  private final JmsMethods methods;
  private final int id;
  private final SubscriptionSpec spec;
  private final Subscription subscription;

  /** The tags of the latest deliveries, among which are all that the client has not taken. */
  private final Deque<Long> sent = new ArrayDeque<>();

  private long credit;
  private long creditBytes = JmsFields.WINDOW_BYTES;
  private boolean cancelled;

  @SuppressWarnings("NullAway") // The listener only posts to the mailbox, which runs later.
  JmsConsumer(AmqpChannel channel, JmsMethods methods, int id, SubscriptionSpec spec) {
    this.channel = channel;
    this.methods = methods;
    this.id = id;
    this.spec = spec;
    this.subscription = channel.session.subscribe(spec, this);
    subscription.describe("jms-" + id);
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
    credit = Math.min(JmsFields.WINDOW, credit + messages);
    creditBytes += bytes;
    channel.connection.pump.add(this);
  }

  /** Delivers a message if there is one, and tells whether there is none, nor one on its way. */
  boolean drain() {
    return isFinished()
        || (channel.connection.pump.room() > 0
            && !deliver(1)
            && hasCredit()
            && subscription.isDrained());
  }

  @Override
  public boolean deliver(long bytes) {
    FrameWriter out = channel.connection.out;
    for (long end = out.totalBytes() + bytes; out.totalBytes() < end; ) {
      Delivery delivery = hasCredit() && !isFinished() ? subscription.poll() : null;
      if (delivery == null) {
        return false;
      }
      send(delivery);
    }
    return true;
  }

  /** Withdraws the credit, and puts back the deliveries after a tag, with no attempt counted. */
  void recall(long lastTaken) {
    credit = 0;
    creditBytes = JmsFields.WINDOW_BYTES;
    pause();
    if (spec.mode() != SubscriptionSpec.Mode.BROWSE) {
      for (Long tag; (tag = sent.poll()) != null; ) {
        if (tag > lastTaken) {
          channel.session.release(tag);
        }
      }
      channel.session.flush();
    }
  }

  void cancel() {
    if (!cancelled) {
      cancelled = true;
      subscription.cancel();
    }
  }

  @Override
  public boolean isFinished() {
    return cancelled || channel.hasEnded();
  }

  @Override
  public void pause() {
    if (!isFinished()) {
      subscription.pause();
    }
  }

  private boolean hasCredit() {
    return credit > 0 && creditBytes > 0;
  }

  private void send(Delivery delivery) {
    Message message = delivery.message();
    credit--;
    creditBytes -= JmsFields.cost(message);
    if (sent.size() == JmsFields.WINDOW) {
      sent.remove();
    }
    sent.add(delivery.tag());
    RetryPolicy retry = spec.retry();
    if (retry != null && retry.isExhaustedBy(delivery.failedAttempts() + 1)) {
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
