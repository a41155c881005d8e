package io.leveret.broker.remote;

import io.leveret.broker.amqp.wire.JmsFields;
import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.session.SubscriptionListener;
import io.leveret.broker.session.SubscriptionSpec;
import io.leveret.broker.session.window.Demand;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A subscription through the JMS extensions, which credit paces. */
final class LeveretSubscription extends RemoteSubscription {
  private final Demand demand = new Demand(false);
  private long lastPolledTag;

  /** The answer to the latest recall. What comes before it has gone back to the queue. */
  private CompletableFuture<?> recalled = RemoteSession.DONE;

  LeveretSubscription(
      RemoteSession session, int id, SubscriptionSpec spec, SubscriptionListener listener) {
    super(session, id, spec, listener);
  }

  @Override
  CompletableFuture<Decoder> open(WireChannel channel) {
    reset(false);
    lastPolledTag = 0;
    recalled = RemoteSession.DONE;
    return channel.request(
        Method.JMS_SUBSCRIBE, JmsFields.putSubscription(new Encoder().putInt(id), spec));
  }

  void delivered(RemoteDelivery delivery) {
    if (recalled.isDone()) {
      add(delivery);
    }
  }

  @Override
  boolean polled(WireChannel channel, @Nullable RemoteDelivery delivery) {
    if (delivery != null) {
      lastPolledTag = delivery.wireTag;
    }
    Demand.Credit credit = demand.afterPoll(delivery == null ? null : delivery.message());
    if (credit != null) {
      channel.send(
          Method.JMS_CREDIT,
          WireChannel.unanswered().putInt(id).putInt(credit.messages()).putInt(credit.bytes()));
    }
    return credit != null;
  }

  @Override
  CompletableFuture<Boolean> drain(WireChannel channel) {
    return channel
        .request(Method.JMS_DRAIN, new Encoder().putInt(id))
        .thenApply(Decoder::getBoolean);
  }

  @Override
  public void pause() {
    synchronized (session) {
      WireChannel channel = session.openChannel();
      if (channel != null && demand.isOpen() && !browses() && !hasEnded()) {
        recalled =
            channel.request(Method.JMS_RECALL, new Encoder().putInt(id).putLong(lastPolledTag));
        reset(arrived.isEmpty());
        channel.wire.out.flushSoon();
      }
    }
  }

  @Override
  CompletableFuture<?> close(WireChannel channel) {
    pause();
    return channel.request(Method.JMS_CANCEL, new Encoder().putInt(id));
  }

  private void reset(boolean keptUp) {
    arrived.clear();
    demand.withdraw(keptUp);
  }
}
