package io.leveret.broker.remote;

import io.leveret.broker.amqp.wire.JmsFields;
import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.session.SubscriptionListener;
import io.leveret.broker.session.SubscriptionSpec;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Asks for one message at a time, and for more at once the longer its consumer keeps up. So a fast
 * consumer never waits for the network, and a slow one keeps nothing from the others.
 */
final class LeveretSubscription extends RemoteSubscription {
  /** So many quick requests are for one message, and each further one for twice as many. */
  private static final int SINGLE_REQUESTS = 8;

  private static final long QUICK_NS = Wire.TICK_NS / 5;

  private int quickRequests;
  private long requestedAtNs;

  /** Deliveries that were asked for and have not been polled. */
  private int expected;

  private int polledBytes;
  private long lastPolledTag;

  /** The answer to the latest recall. What comes before it has gone back to the queue. */
  private CompletableFuture<?> recalled = RemoteSession.DONE;

  LeveretSubscription(
      RemoteSession session, int id, SubscriptionSpec spec, SubscriptionListener listener) {
    super(session, id, spec, listener);
  }

  @Override
  CompletableFuture<Decoder> open(WireChannel channel) {
    reset();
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
      expected--;
      polledBytes += JmsFields.cost(delivery.message());
      lastPolledTag = delivery.wireTag;
    }
    boolean low = delivery == null ? expected == 0 : window() > 1 && expected <= window() / 2;
    if (!low && polledBytes < JmsFields.WINDOW_BYTES / 2) {
      return false;
    }
    if (low) {
      long now = System.nanoTime();
      boolean quick = now - requestedAtNs < QUICK_NS;
      quickRequests =
          Math.max(0, quickRequests + (!quick ? -1 : window() < JmsFields.WINDOW ? 1 : 0));
      requestedAtNs = now;
    }
    int more = low ? Math.max(0, window() - expected) : 0;
    channel.send(
        Method.JMS_CREDIT, WireChannel.unanswered().putInt(id).putInt(more).putInt(polledBytes));
    expected += more;
    polledBytes = 0;
    return true;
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
      if (channel != null && expected > 0 && !browses() && !hasEnded()) {
        // A consumer that only ran dry has not shown itself to be slow.
        int earned = arrived.isEmpty() ? quickRequests : 0;
        recalled =
            channel.request(Method.JMS_RECALL, new Encoder().putInt(id).putLong(lastPolledTag));
        reset();
        quickRequests = earned;
        channel.wire.out.flushSoon();
      }
    }
  }

  @Override
  CompletableFuture<?> close(WireChannel channel) {
    pause();
    return channel.request(Method.JMS_CANCEL, new Encoder().putInt(id));
  }

  private int window() {
    return 1 << Math.max(0, quickRequests - SINGLE_REQUESTS);
  }

  private void reset() {
    arrived.clear();
    quickRequests = 0;
    expected = 0;
    polledBytes = 0;
  }
}
