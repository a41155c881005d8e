package io.leveret.broker.remote;

import io.leveret.broker.amqp.wire.JmsFields;
import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.Message;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.SubscriptionListener;
import io.leveret.broker.session.SubscriptionSpec;
import io.leveret.broker.session.Transaction;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A session that uses Leveret's extensions. */
final class LeveretSession extends RemoteSession {
  /** The transaction that the broker takes the channel to be in. */
  private UUID enlisted = JmsFields.NO_TRANSACTION;

  LeveretSession(RemoteConnection connection) {
    super(connection);
  }

  @Override
  void opened(WireChannel fresh) {
    enlisted = JmsFields.NO_TRANSACTION;
    fresh.send(Method.JMS_SYNC, WireChannel.unanswered()); // Turns the extensions on.
  }

  @Override
  CompletableFuture<?> transmit(Wire wire, Outgoing outgoing, boolean answered) {
    LeveretTransaction in = (LeveretTransaction) transaction();
    if (in != null) {
      in.beginFor(wire);
    }
    synchronized (this) {
      WireChannel channel = channelOn(wire);
      enlist(channel, in);
      CompletableFuture<?> answer = DONE;
      if (answered) {
        answer = channel.request(Method.JMS_EXPECT, new Encoder().putLong(outgoing.notBeforeMs()));
      } else if (outgoing.notBeforeMs() != 0) {
        channel.send(Method.JMS_EXPECT, WireChannel.unanswered().putLong(outgoing.notBeforeMs()));
      }
      channel.publish(outgoing.message(), outgoing.mandatory());
      return answer;
    }
  }

  @Override
  void beforeSettling(Transaction in) {
    WireChannel channel = openChannel();
    if (channel != null) {
      ((LeveretTransaction) in).beginFor(channel.wire);
    }
  }

  @Override
  void settle(RemoteDelivery delivery, JmsFields.Settlement settlement, @Nullable Transaction in) {
    if (delivery.channel.isOpen()) {
      if (settlement != JmsFields.Settlement.RELEASE) {
        enlist(delivery.channel, (LeveretTransaction) in);
      }
      delivery.channel.send(
          Method.JMS_SETTLE,
          WireChannel.unanswered().putByte(settlement.code).putLong(delivery.wireTag));
    } else if (in != null) {
      ((LeveretTransaction) in).doom();
    }
  }

  @Override
  CompletableFuture<?> sync(WireChannel on) {
    return on.request(Method.JMS_SYNC, new Encoder());
  }

  @Override
  RemoteSubscription newSubscription(int id, SubscriptionSpec spec, SubscriptionListener listener) {
    return new LeveretSubscription(this, id, spec, listener);
  }

  @Override
  public synchronized void received(WireChannel channel, FrameInput.Command command) {
    Decoder in = command.arguments();
    if (command.method() == Method.JMS_REFUSED) {
      BrokerException refusal = Wire.refusal(in.getShort(), in.getLongString());
      refusedLate(refusal);
    } else if (subscriptions.get(in.getInt()) instanceof LeveretSubscription subscription) {
      Message content = command.content();
      if (content == null) {
        subscription.queueDeleted();
      } else {
        subscription.delivered(
            new RemoteDelivery(
                subscription,
                channel,
                content,
                in.getLong(),
                in.getBoolean(),
                in.getInt(),
                in.getLong()));
      }
    }
  }

  @Override
  public synchronized void tick(long nowNs) {
    for (RemoteSubscription subscription : subscriptions.values()) {
      RemoteDelivery oldest = subscription.arrived.peek();
      if (oldest != null && nowNs - oldest.arrivedAtNs > Wire.TICK_NS) {
        subscription.pause();
      }
    }
  }

  /** Puts the channel's next operation into a transaction, or into none. */
  private void enlist(WireChannel channel, @Nullable LeveretTransaction in) {
    UUID id = in == null ? JmsFields.NO_TRANSACTION : in.add(this, channel);
    if (!id.equals(enlisted)) {
      enlisted = id;
      channel.send(Method.JMS_ENLIST, JmsFields.putId(WireChannel.unanswered(), id));
    }
  }
}
