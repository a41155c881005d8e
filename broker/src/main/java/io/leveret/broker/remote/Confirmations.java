package io.leveret.broker.remote;

import static io.leveret.broker.session.ReplyCode.NO_ROUTE;
import static io.leveret.broker.session.ReplyCode.PRECONDITION_FAILED;

import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.Message;
import io.leveret.broker.session.BrokerException;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;

/** A channel in confirm mode, and the publishes that wait on it. Thread-safe. */
final class Confirmations implements WireChannel.Listener {
  private record Waiting(Message message, CompletableFuture<Void> outcome) {}

  final WireChannel channel;
  private final NavigableMap<Long, Waiting> waiting = new ConcurrentSkipListMap<>();
  private long published;

  @SuppressWarnings("NullAway") // Nothing arrives before the first publish.
  Confirmations(Wire wire) {
    channel = wire.openChannel(this);
    channel.callQuietly(Method.CONFIRM_SELECT, new Encoder().putByte(0));
  }

  synchronized CompletableFuture<Void> publish(Message message, boolean mandatory) {
    Waiting publish = new Waiting(message, new CompletableFuture<>());
    waiting.put(++published, publish);
    channel.publish(message, mandatory);
    BrokerException failure = channel.failure();
    if (failure != null) {
      failed(channel, failure);
    }
    return publish.outcome();
  }

  @Override
  public void received(WireChannel from, FrameInput.Command command) {
    Message returned = command.content();
    if (returned != null) {
      // A return has no tag. It comes before the confirm, and in the order of the publishes.
      waiting.values().stream()
          .filter(publish -> !publish.outcome().isDone() && isSame(publish.message(), returned))
          .findFirst()
          .ifPresent(publish -> publish.outcome().completeExceptionally(unroutable(returned)));
      return;
    }
    long tag = command.arguments().getLong();
    boolean multiple = (command.arguments().getByte() & 1) != 0;
    Map<Long, Waiting> settled = waiting.subMap(multiple ? 0 : tag, true, tag, true);
    for (Waiting publish : settled.values()) {
      if (command.method() == Method.BASIC_ACK) {
        publish.outcome().complete(null);
      } else {
        publish
            .outcome()
            .completeExceptionally(PRECONDITION_FAILED.because("a queue refused the message"));
      }
    }
    settled.clear();
  }

  @Override
  public void failed(WireChannel dead, BrokerException reason) {
    for (Map.Entry<Long, Waiting> first; (first = waiting.pollFirstEntry()) != null; ) {
      first.getValue().outcome().completeExceptionally(reason);
    }
  }

  /** Waits a while for the confirms that are due, which a close would cut off. */
  void close() {
    channel.wire.out.flushSoon();
    Wire.awaitBriefly(
        CompletableFuture.allOf(
            waiting.values().stream().map(Waiting::outcome).toArray(CompletableFuture<?>[]::new)));
    channel.close();
  }

  private static BrokerException unroutable(Message message) {
    return NO_ROUTE.because("no queue is bound to " + message.address());
  }

  private static boolean isSame(Message one, Message other) {
    return one.address().equals(other.address())
        && Objects.equals(one.properties().messageId(), other.properties().messageId())
        && Arrays.equals(one.body(), other.body());
  }
}
