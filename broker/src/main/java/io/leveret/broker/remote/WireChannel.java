package io.leveret.broker.remote;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.leveret.broker.amqp.wire.JmsFields;
import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.Message;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.ReplyCode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One AMQP channel, which pairs calls with their answers. Sending only gathers frames, and on a
 * dead channel does nothing. Thread-safe; listeners and futures run outside its monitor.
 */
final class WireChannel {
  /** Hears what is not the answer to a call. */
  interface Listener {
    Listener NONE = new Listener() {};

    default void received(WireChannel channel, FrameInput.Command command) {}

    /** The channel is dead, and the broker has requeued its deliveries. */
    default void failed(WireChannel channel, BrokerException reason) {}

    default void tick(long nowNs) {}
  }

  final Wire wire;
  final int number;
  final Listener listener;
  private final Deque<CompletableFuture<Decoder>> calls = new ArrayDeque<>();
  private final Map<Long, CompletableFuture<Decoder>> requests = new HashMap<>();
  private long lastRequest;
  private volatile @Nullable BrokerException failure;
  private @Nullable CompletableFuture<Decoder> closing;

  WireChannel(Wire wire, int number, Listener listener, @Nullable BrokerException failure) {
    this.wire = wire;
    this.number = number;
    this.listener = listener;
    this.failure = failure;
  }

  boolean isOpen() {
    return failure == null && wire.isOpen();
  }

  @Nullable BrokerException failure() {
    return failure;
  }

  synchronized void send(Method method, Encoder arguments) {
    if (failure == null) {
      wire.out.method(number, method, arguments);
    }
  }

  synchronized void publish(Message message, boolean mandatory) {
    if (failure == null) {
      wire.out.publish(number, message, mandatory);
      wire.allowance.spend(message);
    }
  }

  /** Sends a standard method. Those are answered in order, and a refusal closes the channel. */
  synchronized CompletableFuture<Decoder> call(Method method, Encoder arguments) {
    if (failure != null) {
      return failedFuture(failure);
    }
    send(method, arguments);
    calls.add(new CompletableFuture<>());
    return calls.getLast();
  }

  /** Makes a call whose answer says nothing. */
  @SuppressWarnings("FutureReturnValueIgnored") // A refusal fails the channel.
  void callQuietly(Method method, Encoder arguments) {
    call(method, arguments);
  }

  /** Sends an extension's method, whose answer may come in any order. */
  synchronized CompletableFuture<Decoder> request(Method method, Encoder arguments) {
    if (failure != null) {
      return failedFuture(failure);
    }
    send(method, new Encoder().putLong(++lastRequest).putRaw(arguments.toBytes()));
    CompletableFuture<Decoder> answer = new CompletableFuture<>();
    requests.put(lastRequest, answer);
    return answer;
  }

  /** Starts the arguments of an extension's method that wants no answer. */
  static Encoder unanswered() {
    return new Encoder().putLong(JmsFields.UNANSWERED);
  }

  /** Closes the channel, and waits until the broker has taken all that was sent on it. */
  void close() {
    CompletableFuture<Decoder> closed = new CompletableFuture<>();
    synchronized (this) {
      if (failure != null) {
        return;
      }
      send(Method.CHANNEL_CLOSE, Wire.goodbye());
      failure = ReplyCode.CHANNEL_ERROR.because("the session is closed");
      closing = closed;
    }
    wire.out.flushSoon();
    Wire.awaitBriefly(closed);
  }

  void received(FrameInput.Command command) {
    Decoder in = command.arguments();
    switch (command.method()) {
      case JMS_DELIVER,
          JMS_CANCELLED,
          BASIC_DELIVER,
          BASIC_CANCEL,
          BASIC_RETURN,
          BASIC_ACK,
          BASIC_NACK ->
          listener.received(this, command);
      case JMS_OK -> answerTo(in.getLong()).complete(in);
      case JMS_REFUSED -> {
        long id = in.getLong();
        if (id == JmsFields.UNANSWERED) {
          listener.received(this, command);
        } else {
          // Read first: a request that has been taken would not hear that the wire has ended.
          BrokerException refusal = Wire.refusal(in.getShort(), in.getLongString());
          answerTo(id).completeExceptionally(refusal);
        }
      }
      case CHANNEL_CLOSE -> closedByBroker(Wire.refusal(in.getShort(), in.getShortString()));
      case CHANNEL_CLOSE_OK -> {
        BrokerException reason = reasonForClosing();
        wire.forget(this);
        fail(reason);
      }
      default -> nextCall().complete(in);
    }
  }

  /** It takes the monitor, since the answer can come before {@link #close} has left that. */
  private synchronized BrokerException reasonForClosing() {
    return requireNonNull(failure, "the broker answered a close that was not sent");
  }

  private void closedByBroker(BrokerException reason) {
    boolean crossed;
    synchronized (this) {
      crossed = closing != null;
      wire.out.method(number, Method.CHANNEL_CLOSE_OK, new Encoder());
      failure = reason;
    }
    wire.out.flushSoon();
    // If both ends closed at once, the number is in use until the broker has answered too.
    if (!crossed) {
      wire.forget(this);
    }
    fail(reason);
  }

  void fail(BrokerException reason) {
    List<CompletableFuture<Decoder>> open = new ArrayList<>();
    synchronized (this) {
      failure = reason;
      open.addAll(calls);
      open.addAll(requests.values());
      if (closing != null) {
        open.add(closing);
      }
      calls.clear();
      requests.clear();
    }
    listener.failed(this, reason);
    open.forEach(answer -> answer.completeExceptionally(reason));
  }

  private synchronized CompletableFuture<Decoder> answerTo(long id) {
    return requireNonNull(requests.remove(id), "the broker answered a request that was not made");
  }

  private synchronized CompletableFuture<Decoder> nextCall() {
    return requireNonNull(calls.poll(), "the broker answered a call that was not made");
  }
}
