package io.leveret.broker.remote;

import static io.leveret.broker.session.ReplyCode.CONNECTION_FORCED;
import static io.leveret.broker.session.ReplyCode.PRECONDITION_FAILED;
import static java.util.Objects.requireNonNull;

import io.leveret.broker.amqp.wire.JmsFields;
import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.PublishListener;
import io.leveret.broker.session.ReplyCode;
import io.leveret.broker.session.Subscription;
import io.leveret.broker.session.SubscriptionListener;
import io.leveret.broker.session.SubscriptionSpec;
import io.leveret.broker.session.Transaction;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What sessions on Leveret and on RabbitMQ have in common: a channel that is opened again when it
 * is lost, its subscriptions, and the deliveries that the application holds.
 */
abstract class RemoteSession extends SendingSession implements WireChannel.Listener {
  final Map<Integer, RemoteSubscription> subscriptions = new ConcurrentHashMap<>();
  private final Map<Long, RemoteDelivery> unsettled = new LinkedHashMap<>();
  private volatile @Nullable WireChannel channel;
  private volatile boolean closed;

  /** The channel on which many deliveries have been settled since the last flush. */
  private @Nullable WireChannel settledOn;

  /** The same for a last settlement that was an ack for which no delivery waits. */
  private @Nullable WireChannel ackedOn;

  private int lastSubscription;
  private long lastTag;

  RemoteSession(RemoteConnection connection) {
    super(connection);
  }

  /** Settles a delivery, in the transaction if one is given. Called under the monitor. */
  abstract void settle(
      RemoteDelivery delivery, JmsFields.Settlement settlement, @Nullable Transaction in);

  /** Completes when the broker has acted on all that was sent on the channel. */
  abstract CompletableFuture<?> sync(WireChannel on);

  /** Sets a new channel up. Called under the monitor. */
  abstract void opened(WireChannel fresh);

  abstract RemoteSubscription newSubscription(
      int id, SubscriptionSpec spec, SubscriptionListener listener);

  /** Readies a transaction for a settlement. Called outside the monitor, so it may wait. */
  void beforeSettling(Transaction in) {}

  @Override
  public final void ack(long tag, boolean multiple) {
    settle(tag, multiple, JmsFields.Settlement.ACK, readyTransaction());
  }

  @Override
  public final void nack(long tag, boolean multiple, boolean requeue) {
    settle(
        tag,
        multiple,
        requeue ? JmsFields.Settlement.REQUEUE : JmsFields.Settlement.REJECT,
        readyTransaction());
  }

  @Override
  public final void release(long tag) {
    settle(tag, false, JmsFields.Settlement.RELEASE, null);
  }

  @Override
  public final void recover() {
    settle(0, true, JmsFields.Settlement.REQUEUE, null);
  }

  private @Nullable Transaction readyTransaction() {
    Transaction in = transaction();
    if (in != null) {
      beforeSettling(in);
    }
    return in;
  }

  private synchronized void settle(
      long tag, boolean multiple, JmsFields.Settlement settlement, @Nullable Transaction in) {
    if ((tag != 0 || !multiple) && !unsettled.containsKey(tag)) {
      throw PRECONDITION_FAILED.because("unknown delivery tag " + tag);
    } else if (settlement == JmsFields.Settlement.REQUEUE
        || settlement == JmsFields.Settlement.RELEASE) {
      pauseAll();
    }
    ackedOn = null;
    if (!multiple) {
      RemoteDelivery delivery = requireNonNull(unsettled.get(tag));
      settle(delivery, settlement, in);
      unsettled.remove(tag);
      if (settlement == JmsFields.Settlement.ACK
          && delivery.channel.wire.extended
          && delivery.source.spec.prefetch() == 0) {
        ackedOn = delivery.channel;
      }
      return;
    }
    List<RemoteDelivery> chosen =
        unsettled.values().stream().takeWhile(held -> tag == 0 || held.tag <= tag).toList();
    // Whoever hears that an ack failed expects all of its messages again.
    boolean fails =
        in == null
            && settlement == JmsFields.Settlement.ACK
            && chosen.stream().anyMatch(held -> !held.channel.isOpen());
    for (RemoteDelivery delivery : chosen) {
      settle(delivery, fails ? JmsFields.Settlement.REQUEUE : settlement, in);
      unsettled.remove(delivery.tag);
    }
    if (fails) {
      flushSoon();
      throw CONNECTION_FORCED.because(
          "the connection was lost since these messages came, so they will be delivered again");
    }
    if (in == null && !chosen.isEmpty()) {
      settledOn = settlement == JmsFields.Settlement.ACK ? chosen.get(0).channel : openChannel();
    }
  }

  /** A settlement of many deliveries is waited for, and fails if its channel is lost. */
  @Override
  public final void flush(PublishListener listener) {
    sendBatch(listener);
    WireChannel used = settledOn;
    WireChannel acked = ackedOn;
    settledOn = null;
    ackedOn = null;
    if (used != null) {
      used.wire.await(sync(used));
    } else if (acked != null) {
      acked.wire.out.flushAcks();
    } else {
      flushSoon();
    }
  }

  @Override
  public final Subscription subscribe(SubscriptionSpec spec, SubscriptionListener listener) {
    Wire wire = connection.awaitWire();
    RemoteSubscription subscription;
    CompletableFuture<Decoder> answer;
    synchronized (this) {
      subscription = newSubscription(++lastSubscription, spec, listener);
      answer = subscription.open(channelOn(wire));
      subscriptions.put(subscription.id, subscription);
    }
    try {
      wire.await(answer);
      return subscription;
    } catch (BrokerException e) {
      subscriptions.remove(subscription.id);
      throw e;
    }
  }

  @Override
  public final void limitPrefetch(int deliveries) {
    Wire wire = connection.awaitWire();
    wire.await(channelOn(wire).call(Method.BASIC_QOS, PlainSession.qos(deliveries, true)));
  }

  /** The broker does that. */
  @Override
  public final void checkConsumerTimeout() {}

  @Override
  public void close() {
    if (closed) {
      return;
    } else if (hasBatch() && connection.wire() != null) {
      flush();
    }
    subscriptions.values().forEach(RemoteSubscription::cancel);
    closed = true;
    connection.forget(this);
    WireChannel used = channel;
    if (used != null) {
      used.close();
    }
  }

  @Override
  public synchronized void failed(WireChannel dead, BrokerException reason) {
    forgetDestinations();
    if (dead == channel) {
      channel = null;
      subscriptions.values().forEach(subscription -> subscription.lost(reason));
    }
  }

  final void taken(RemoteDelivery delivery) {
    delivery.tag = ++lastTag;
    if (delivery.source.spec.noAck()) {
      settle(delivery, JmsFields.Settlement.ACK, null);
      flushSoon();
    } else {
      unsettled.put(delivery.tag, delivery);
    }
  }

  /** Gives back what has come ahead of the polls, so that requeued messages keep their place. */
  final synchronized void pauseAll() {
    subscriptions.values().forEach(Subscription::pause);
  }

  final boolean consumes(String queue) {
    return subscriptions.values().stream().anyMatch(other -> other.spec.queue().equals(queue));
  }

  final void wake() {
    subscriptions.values().forEach(RemoteSubscription::wake);
  }

  /** Subscribes again, after a reconnection. */
  final synchronized void resume() {
    if (!subscriptions.isEmpty() && channelIfConnected() != null) {
      flushSoon();
      wake();
    }
  }

  /** Returns the channel if it is open. */
  final @Nullable WireChannel openChannel() {
    WireChannel used = channel;
    return used != null && used.isOpen() ? used : null;
  }

  /** Returns the channel, opened again if need be, or null while the broker is out of reach. */
  final @Nullable WireChannel channelIfConnected() {
    WireChannel used = openChannel();
    Wire wire = used != null || closed ? null : connection.wire();
    return wire == null ? used : channelOn(wire);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A refusal is thrown by the next poll.
  final synchronized WireChannel channelOn(Wire wire) {
    WireChannel used = channel;
    if (closed) {
      throw ReplyCode.CHANNEL_ERROR.because("the session is closed");
    } else if (used != null && used.isOpen()) {
      return used;
    } else if (used != null) {
      failed(used, CONNECTION_FORCED.because("the connection was lost"));
    }
    WireChannel fresh = wire.openChannel(this);
    channel = fresh;
    opened(fresh);
    for (RemoteSubscription subscription : subscriptions.values()) {
      subscription
          .open(fresh)
          .whenComplete(
              (ok, failure) -> {
                if (failure != null && wire.isOpen()) {
                  subscription.fail(BrokerException.from(failure));
                }
              });
    }
    return fresh;
  }

  private void flushSoon() {
    WireChannel used = channel;
    if (used != null) {
      used.wire.out.flushSoon();
    }
  }
}
