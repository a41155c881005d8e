package io.leveret.broker.amqp;

import static io.leveret.broker.session.ReplyCode.COMMAND_INVALID;
import static io.leveret.broker.session.ReplyCode.NOT_ALLOWED;
import static io.leveret.broker.session.ReplyCode.SYNTAX_ERROR;
import static java.util.Objects.requireNonNull;

import io.leveret.broker.amqp.wire.FrameWriter;
import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.session.Connection;
import java.net.InetAddress;
import java.util.Map;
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
                              "direct_reply_to")
                          .collect(Collectors.toMap(name -> name, name -> true)))));

  int maxChannels;
  int maxFrameBytes;
  int heartbeatSeconds;
  private final AmqpOptions options;
  private final Gate gate;
  private final FrameWriter out;
  private final InetAddress peer;
  private Method expected = Method.CONNECTION_START_OK;
  private FieldTable capabilities = FieldTable.EMPTY;
  private Gate.@Nullable Login login;

  Handshake(AmqpOptions options, Gate gate, FrameWriter out, InetAddress peer) {
    this.options = options;
    this.gate = gate;
    this.out = out;
    this.peer = peer;
  }

  void start() {
    out.method(
        0,
        Method.CONNECTION_START,
        new Encoder()
            .putByte(0)
            .putByte(9)
            .putTable(SERVER_PROPERTIES)
            .putLongString("PLAIN AMQPLAIN")
            .putLongString("en_US"));
  }

  boolean clientSupports(String capability) {
    return Boolean.TRUE.equals(capabilities.get(capability));
  }

  /** Takes the client's next method, and returns the connection once it is open. */
  @Nullable Connection next(Method method, Decoder in) {
    if (method != expected) {
      throw COMMAND_INVALID.because("expected '" + expected + "', got '" + method + "'");
    }
    switch (method) {
      case CONNECTION_START_OK -> logIn(in);
      case CONNECTION_TUNE_OK -> tune(in);
      default -> {
        Connection connection = requireNonNull(login).open(in.getShortString());
        out.method(0, Method.CONNECTION_OPEN_OK, new Encoder().putShortString(""));
        return connection;
      }
    }
    return null;
  }

  private void logIn(Decoder in) {
    if (in.getTable().get("capabilities") instanceof FieldTable table) {
      capabilities = table;
    }
    String mechanism = in.getShortString();
    if (mechanism.equals("PLAIN")) {
      String[] parts = in.getLongString().split("\0", -1);
      if (parts.length != 3) {
        throw SYNTAX_ERROR.because("the PLAIN response is not an identity, a user and a password");
      }
      login = gate.logIn(parts[1], parts[2], peer);
    } else if (mechanism.equals("AMQPLAIN")) {
      FieldTable response = in.getTable();
      if (!(response.get("LOGIN") instanceof String user
          && response.get("PASSWORD") instanceof String password)) {
        throw SYNTAX_ERROR.because("the AMQPLAIN response lacks LOGIN or PASSWORD");
      }
      login = gate.logIn(user, password, peer);
    } else {
      throw COMMAND_INVALID.because("unknown authentication mechanism '" + mechanism + "'");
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
