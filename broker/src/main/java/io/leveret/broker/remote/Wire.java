package io.leveret.broker.remote;

import static io.leveret.broker.session.ReplyCode.CONNECTION_FORCED;
import static io.leveret.broker.session.ReplyCode.INTERNAL_ERROR;
import static io.leveret.broker.session.ReplyCode.RESOURCE_ERROR;

import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.ReplyCode;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One open socket to a broker, with its two threads and its channels. It is never reused. */
final class Wire {
  /** How often channels hear {@link WireChannel.Listener#tick}. */
  static final long TICK_NS = TimeUnit.MILLISECONDS.toNanos(100);

  private static final long CLOSE_TIMEOUT_MS = 10_000;

  final BrokerUri address;
  final FrameOutput out;
  final boolean extended;
  final PublishAllowance allowance;
  private final Socket socket;
  private final FrameInput in;
  private final int maxChannels;
  private final long heartbeatNs;
  private final Map<Integer, WireChannel> channels = new ConcurrentHashMap<>();
  private final CompletableFuture<BrokerException> ended = new CompletableFuture<>();
  private final Thread reader = daemon(this::read, "leveret-jms-reader");
  private final Thread writer = daemon(this::write, "leveret-jms-writer");
  private volatile @Nullable BrokerException failure;
  private @Nullable WireChannel control;

  @SuppressWarnings("NullAway") // The allowance only keeps its reference.
  Wire(
      BrokerUri address,
      Socket socket,
      FrameInput in,
      FrameOutput out,
      boolean extended,
      int maxChannels,
      int heartbeatSeconds) {
    this.address = address;
    this.socket = socket;
    this.in = in;
    this.out = out;
    this.extended = extended;
    this.maxChannels = maxChannels;
    this.heartbeatNs = TimeUnit.SECONDS.toNanos(heartbeatSeconds) / 2;
    this.allowance = new PublishAllowance(this);
    reader.start();
    writer.start();
  }

  boolean isOpen() {
    return failure == null;
  }

  /** Completes with the reason, after every channel has heard it. */
  CompletableFuture<BrokerException> ended() {
    return ended;
  }

  /** Opens a channel, which can be used at once. On a dead wire it is dead too. */
  synchronized WireChannel openChannel(WireChannel.Listener listener) {
    int number = 1;
    while (channels.containsKey(number)) {
      number++;
    }
    if (number > maxChannels) {
      throw RESOURCE_ERROR.because("the broker allows " + maxChannels + " channels a connection");
    }
    WireChannel channel = new WireChannel(this, number, listener, failure);
    channels.put(number, channel);
    channel.callQuietly(Method.CHANNEL_OPEN, new Encoder().putShortString(""));
    return channel;
  }

  /** Returns the channel for what concerns no one session, and cannot make the broker close it. */
  synchronized WireChannel control() {
    if (control == null) {
      control = openChannel(WireChannel.Listener.NONE);
    }
    return control;
  }

  void forget(WireChannel channel) {
    channels.remove(channel.number, channel);
  }

  /** Says goodbye, and waits a while for the broker to have seen all that was sent. */
  void close() {
    if (isOpen() && !Thread.currentThread().equals(reader)) {
      out.method(0, Method.CONNECTION_CLOSE, goodbye());
      out.flushSoon();
      awaitBriefly(ended);
    }
    closeQuietly(socket);
  }

  static Encoder goodbye() {
    return new Encoder().putShort(200).putShortString("OK").putInt(0);
  }

  /** Waits for a step of closing, whose failure leaves nothing to do. */
  static void awaitBriefly(CompletableFuture<?> step) {
    try {
      step.get(CLOSE_TIMEOUT_MS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | TimeoutException gone) {
      // The broker cleans up when the socket closes.
    }
  }

  /** Writes what has gathered, and waits for an answer. */
  <T> T await(CompletableFuture<T> answer) {
    out.flush();
    try {
      return answer.join();
    } catch (CompletionException e) {
      throw BrokerException.from(e);
    }
  }

  private void read() {
    String why = "the reader failed";
    try {
      do {
        why = dispatch(in.next());
      } while (why.isEmpty());
    } catch (IOException | RuntimeException e) {
      why = describe(e);
    } finally {
      end(
          CONNECTION_FORCED.because(
              "the connection to %s ended (%s), so the outcome of a call in flight is unknown"
                  .formatted(address, why)));
    }
  }

  /** Returns why the connection is over, or else nothing. */
  private String dispatch(FrameInput.Command command) {
    Decoder arguments = command.arguments();
    switch (command.method()) {
      case CONNECTION_CLOSE -> {
        out.method(0, Method.CONNECTION_CLOSE_OK, new Encoder());
        out.flush();
        return arguments.getShort() + " " + arguments.getShortString();
      }
      case CONNECTION_CLOSE_OK -> {
        return "it was closed";
      }
      case CONNECTION_BLOCKED -> allowance.alarm(arguments.getShortString());
      case CONNECTION_UNBLOCKED -> allowance.alarm(null);
      default -> {
        WireChannel channel = channels.get(command.channel());
        if (channel != null) {
          channel.received(command);
        }
      }
    }
    return "";
  }

  private void end(BrokerException reason) {
    synchronized (this) {
      failure = reason;
    }
    closeQuietly(socket);
    LockSupport.unpark(writer);
    channels.values().forEach(channel -> channel.fail(reason));
    ended.complete(reason);
    allowance.end();
  }

  private void write() {
    long tickAt = System.nanoTime();
    long beatAt = tickAt;
    while (isOpen()) {
      out.serve(TICK_NS);
      long now = System.nanoTime();
      if (now - tickAt >= TICK_NS) {
        tickAt = now;
        channels.values().forEach(channel -> channel.listener.tick(now));
      }
      if (heartbeatNs > 0 && now - beatAt >= heartbeatNs) {
        beatAt = now;
        out.heartbeat();
        out.flush();
      }
    }
  }

  /** Makes the exception for a reply code and its text. */
  static BrokerException refusal(int number, String text) {
    ReplyCode code =
        Stream.of(ReplyCode.values())
            .filter(known -> known.number() == number)
            .findFirst()
            .orElse(INTERNAL_ERROR);
    return code.because(text.replaceFirst("^" + code + " - ", ""));
  }

  static String describe(Exception failure) {
    return failure instanceof EOFException
        ? "the broker closed the socket"
        : Objects.requireNonNullElse(failure.getMessage(), failure.toString());
  }

  static void closeQuietly(Socket socket) {
    try {
      socket.close();
    } catch (IOException alreadyBroken) {
      // It is closed either way.
    }
  }

  static Thread daemon(Runnable work, String name) {
    Thread thread = new Thread(null, work, name, 0, false);
    thread.setDaemon(true);
    thread.setContextClassLoader(null);
    return thread;
  }
}
