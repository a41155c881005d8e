package io.leveret.broker.remote;

import static io.leveret.broker.session.ReplyCode.INTERNAL_ERROR;
import static io.leveret.broker.session.ReplyCode.NOT_IMPLEMENTED;
import static io.leveret.broker.session.ReplyCode.NO_ROUTE;

import io.leveret.broker.amqp.wire.JmsFields;
import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Address;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.Message;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.RetryPolicy;
import io.leveret.broker.session.SubscriptionListener;
import io.leveret.broker.session.SubscriptionSpec;
import io.leveret.broker.session.Transaction;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A session in standard AMQP 0-9-1, as RabbitMQ speaks it. Consumers and transactions use one
 * channel, and other publishes a second, since a channel cannot have both confirms and
 * transactions.
 */
final class PlainSession extends RemoteSession {
  private @Nullable Confirmations confirmations;

  /** Whether the channel has had {@code tx.select}, after which every settlement needs a commit. */
  private boolean transactional;

  private volatile @Nullable Message returnedAtCommit;

  /** Failed deliveries, and when to nack each: the broker would hand it out again at once. */
  private final Map<RemoteDelivery, Long> retryAtNs = new LinkedHashMap<>();

  PlainSession(RemoteConnection connection) {
    super(connection);
  }

  static BrokerException lacks(String feature) {
    return NOT_IMPLEMENTED.because(
        "this broker speaks only standard AMQP 0-9-1, which has no " + feature + "; Leveret does");
  }

  static Encoder qos(int prefetch, boolean shared) {
    return new Encoder().putInt(0).putShort(prefetch).putBoolean(shared);
  }

  @Override
  void opened(WireChannel fresh) {
    transactional = false;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // A late refusal fails the next send.
  CompletableFuture<?> transmit(Wire wire, Outgoing outgoing, boolean answered) {
    if (outgoing.notBeforeMs() != 0) {
      throw lacks("delivery delay");
    } else if (transaction() instanceof PlainTransaction in) {
      if (answered) {
        checkExists(outgoing.message().address());
      }
      in.add(this, outgoing);
      return DONE;
    }
    if (confirmations == null || !confirmations.channel.isOpen()) {
      confirmations = new Confirmations(wire);
    }
    CompletableFuture<Void> outcome =
        confirmations.publish(outgoing.message(), outgoing.mandatory());
    if (answered) {
      return outcome;
    }
    outcome.whenComplete(
        (accepted, failure) -> {
          if (failure != null && wire.isOpen()) {
            refusedLate(BrokerException.from(failure));
          }
        });
    return DONE;
  }

  @Override
  void settle(RemoteDelivery delivery, JmsFields.Settlement settlement, @Nullable Transaction in) {
    if (in != null) {
      ((PlainTransaction) in).add(this, delivery, settlement);
      return;
    }
    RetryPolicy retry = delivery.source.spec.retry();
    if (settlement == JmsFields.Settlement.REQUEUE && retry != null && retry.firstDelayMs() > 0) {
      long delayMs = retry.delayMsAfter(delivery.failedAttempts() + 1);
      retryAtNs.put(delivery, System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(delayMs));
      delivery.source.wake();
      return;
    }
    write(delivery, settlement);
    if (transactional && delivery.channel.isOpen()) {
      delivery.channel.callQuietly(Method.TX_COMMIT, new Encoder());
    }
  }

  /** Carries out this session's part of a transaction. One without publishes is just its acks. */
  void commit(List<Outgoing> publishes, Map<RemoteDelivery, JmsFields.Settlement> settlements) {
    WireChannel channel;
    CompletableFuture<?> done;
    synchronized (this) {
      channel = channelIfConnected();
      if (channel == null
          || settlements.keySet().stream().anyMatch(held -> !held.channel.isOpen())) {
        requeue(settlements.keySet());
        throw LeveretTransaction.lost();
      } else if (!transactional && !publishes.isEmpty()) {
        transactional = true;
        channel.callQuietly(Method.TX_SELECT, new Encoder());
      }
      returnedAtCommit = null;
      publishes.forEach(outgoing -> channel.publish(outgoing.message(), outgoing.mandatory()));
      settlements.forEach(PlainSession::write);
      done = transactional ? channel.call(Method.TX_COMMIT, new Encoder()) : sync(channel);
    }
    try {
      channel.wire.await(done);
    } catch (BrokerException e) {
      // RabbitMQ's transactions can fail halfway, so this must not pass for a rollback.
      throw INTERNAL_ERROR.because("the commit failed, perhaps in part: " + e.getMessage());
    }
    Message returned = returnedAtCommit;
    if (returned != null) {
      forgetDestinations();
      throw NO_ROUTE.because(
          "the transaction is committed, but no queue took its message to " + returned.address());
    }
  }

  void requeue(Collection<RemoteDelivery> deliveries) {
    giveBack(deliveries, JmsFields.Settlement.REQUEUE);
  }

  synchronized void giveBack(Collection<RemoteDelivery> deliveries, JmsFields.Settlement how) {
    for (RemoteDelivery delivery : deliveries) {
      settle(delivery, how, null);
      delivery.channel.wire.out.flushSoon();
    }
  }

  @Override
  public synchronized void tick(long nowNs) {
    List<RemoteDelivery> due =
        retryAtNs.entrySet().stream()
            .filter(waiting -> nowNs - waiting.getValue() >= 0)
            .map(Map.Entry::getKey)
            .toList();
    due.forEach(retryAtNs::remove);
    giveBack(due, JmsFields.Settlement.RELEASE);
  }

  @Override
  CompletableFuture<?> sync(WireChannel on) {
    return on.call(Method.BASIC_QOS, qos(0, false));
  }

  @Override
  RemoteSubscription newSubscription(int id, SubscriptionSpec spec, SubscriptionListener listener) {
    if (spec.mode() == SubscriptionSpec.Mode.BROWSE) {
      throw lacks("browsing");
    } else if (spec.arguments().contains(SubscriptionSpec.SELECTOR)) {
      throw lacks("selectors");
    }
    return new PlainSubscription(this, id, spec, listener);
  }

  @Override
  public synchronized void received(WireChannel channel, FrameInput.Command command) {
    Decoder in = command.arguments();
    Message content = command.content();
    if (command.method() == Method.BASIC_RETURN) {
      returnedAtCommit = content;
      return;
    }
    String consumerTag = in.getShortString();
    if (subscriptions.get(PlainSubscription.idOf(consumerTag))
        instanceof PlainSubscription subscription) {
      if (content == null) {
        subscription.queueDeleted();
      } else {
        subscription.delivered(channel, content, in.getLong(), in.getBoolean());
      }
    }
  }

  @Override
  public void close() {
    if (confirmations != null) {
      confirmations.close();
    }
    super.close();
  }

  private void checkExists(Address address) {
    if (!address.exchange().isEmpty()) {
      connection.declarations.inspectExchange(address.exchange());
    } else {
      connection.declarations.inspectQueue(address.routingKey());
    }
  }

  private static void write(RemoteDelivery delivery, JmsFields.Settlement settlement) {
    ((PlainSubscription) delivery.source).settled(delivery);
    Encoder tag = new Encoder().putLong(delivery.wireTag);
    if (settlement == JmsFields.Settlement.ACK) {
      delivery.channel.send(Method.BASIC_ACK, tag.putByte(0));
    } else {
      delivery.channel.send(
          Method.BASIC_NACK,
          tag.putByte(Declarations.bits(false, settlement != JmsFields.Settlement.REJECT)));
    }
  }
}
