package io.leveret.broker.amqp;

import static io.leveret.broker.session.ReplyCode.COMMAND_INVALID;
import static io.leveret.broker.session.ReplyCode.NOT_ALLOWED;
import static java.util.Objects.requireNonNull;

import io.leveret.broker.amqp.wire.FrameWriter;
import io.leveret.broker.amqp.wire.JmsFields;
import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Connection;
import io.leveret.broker.session.Peer;
import io.netty.channel.Channel;
import io.netty.handler.ssl.SslHandler;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The opening of a connection: start, tune and open. */
final class Handshake {
  private static final int MIN_FRAME_BYTES = 4096;

  /**
   * Clients choose their behaviour by product and version, so these name the broker that we match.
   */
  private static final FieldTable SERVER_PROPERTIES =
      FieldTable.of(
          Map.of(
              "product", "RabbitMQ",
              "version", "4.2.5",
              "platform", "Leveret on Java " + Runtime.version().feature(),
              "information", "Leveret, a broker compatible with RabbitMQ",
              "cluster_name", "leveret",
              "capabilities",
                  FieldTable.of(
                      Stream.of(
                              "publisher_confirms",
                              "exchange_exchange_bindings",
                              "basic.nack",
                              "consumer_cancel_notify",
                              "connection.blocked",
                              "consumer_priorities",
                              "authentication_failure_close",
                              "per_consumer_qos",
                              "direct_reply_to",
                              JmsFields.CAPABILITY)
                          .collect(Collectors.toMap(name -> name, name -> true)))));

  int maxChannels;
  int maxFrameBytes;
  int heartbeatSeconds;
  private final AmqpOptions options;
  private final Gate gate;
  private final FrameWriter out;
  private final AmqpConnection owner;
  private final Channel socket;
  private Method expected = Method.CONNECTION_START_OK;
  private final Set<String> capabilities = new HashSet<>();
  private FieldTable properties = FieldTable.EMPTY;
  private String chosenMechanism = "";
  private boolean awaitsGate;
  private Gate.@Nullable Pass pass;

  Handshake(AmqpConnection owner, Gate gate, Channel socket) {
    this.owner = owner;
    this.options = owner.options;
    this.out = owner.out;
    this.gate = gate;
    this.socket = socket;
  }

  void start() {
    out.method(
        0,
        Method.CONNECTION_START,
        new Encoder()
            .putByte(0)
            .putByte(9)
            .putTable(SERVER_PROPERTIES)
            .putLongString(Sasl.mechanisms(socket))
            .putLongString("en_US"));
  }

  boolean clientSupports(String capability) {
    return capabilities.contains(capability);
  }

  /** Tells whether the client's next method has to wait, as its last is still being checked. */
  boolean awaitsGate() {
    return awaitsGate;
  }

  /** Takes the client's next method. */
  void next(Method method, Decoder in) {
    if (method != expected) {
      throw COMMAND_INVALID.because("expected '" + expected + "', got '" + method + "'");
    }
    switch (method) {
      case CONNECTION_START_OK -> logIn(in);
      case CONNECTION_TUNE_OK -> tune(in);
      default -> await(requireNonNull(pass).open(in.getShortString()), this::opened);
    }
  }

  /** Goes on once the gate has answered, which may be at once. */
  private <T> void await(CompletableFuture<T> answer, Consumer<CompletableFuture<T>> then) {
    if (answer.isDone()) {
      then.accept(answer);
      return;
    }
    awaitsGate = true;
    owner.mailbox.after(
        answer,
        (value, refusal) -> {
          awaitsGate = false;
          if (socket.isActive()) {
            then.accept(answer);
            owner.resume();
          } else if (value instanceof Connection unwanted) {
            unwanted.close();
          }
        });
  }

  private void opened(CompletableFuture<Connection> answer) {
    Connection connection;
    try {
      connection = answer.join();
    } catch (CompletionException e) {
      owner.fail(BrokerException.from(e), Method.CONNECTION_OPEN);
      return;
    }
    if (socket.remoteAddress() instanceof InetSocketAddress remote
        && socket.localAddress() instanceof InetSocketAddress local) {
      connection.describe(
          new Peer(
              remote,
              local,
              socket.pipeline().get(SslHandler.class) != null,
              chosenMechanism,
              properties,
              heartbeatSeconds,
              maxFrameBytes,
              maxChannels));
    }
    out.method(0, Method.CONNECTION_OPEN_OK, new Encoder().putShortString(""));
    owner.opened(connection);
  }

  private void logIn(Decoder in) {
    properties = in.getTable();
    if (properties.get("capabilities") instanceof FieldTable table) {
      table
          .toMap()
          .forEach(
              (name, value) -> {
                if (Boolean.TRUE.equals(value)) {
                  capabilities.add(name);
                }
              });
    }
    String mechanism = in.getShortString();
    chosenMechanism = mechanism;
    CompletableFuture<Gate.Pass> login = Sasl.logIn(mechanism, in, gate, socket);
    if (!login.isDone()) {
      socket.closeFuture().addListener(closed -> login.cancel(false));
    }
    await(login, this::loggedIn);
  }

  private void loggedIn(CompletableFuture<Gate.Pass> login) {
    try {
      pass = login.join();
    } catch (CompletionException e) {
      owner.fail(Sasl.explain(chosenMechanism, BrokerException.from(e)), null);
      return;
    }
    expected = Method.CONNECTION_TUNE_OK;
    out.method(
        0,
        Method.CONNECTION_TUNE,
        new Encoder()
            .putShort(options.maxChannels())
            .putInt(options.maxFrameBytes())
            .putShort(options.heartbeatSeconds()));
  }

  private void tune(Decoder in) {
    maxChannels = agreed("channel_max", in.getShort(), 1, options.maxChannels());
    maxFrameBytes =
        agreed(
            "frame_max",
            Integer.toUnsignedLong(in.getInt()),
            MIN_FRAME_BYTES,
            options.maxFrameBytes());
    heartbeatSeconds = in.getShort();
    expected = Method.CONNECTION_OPEN;
  }

  /** A client that sets no limit of its own gets the broker's. */
  private static int agreed(String name, long asked, int min, int max) {
    if (asked != 0 && asked < min) {
      throw NOT_ALLOWED.because(
          "negotiated %s = %d is lower than the minimum allowed value (%d)"
              .formatted(name, asked, min));
    } else if (asked > max) {
      throw NOT_ALLOWED.because(
          "negotiated %s = %d is higher than the maximum allowed value (%d)"
              .formatted(name, asked, max));
    }
    return asked == 0 ? max : (int) asked;
  }
}
