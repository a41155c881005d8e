package io.leveret.broker.amqp;

import static io.leveret.broker.testing.RawClient.BODY;
import static io.leveret.broker.testing.RawClient.FRAME_MAX;
import static io.leveret.broker.testing.RawClient.HEADER;
import static io.leveret.broker.testing.RawClient.HEARTBEAT;
import static io.leveret.broker.testing.RawClient.METHOD;
import static io.leveret.broker.testing.RawClient.TICKET;
import static io.leveret.broker.testing.RawClient.bits;
import static io.leveret.broker.testing.RawClient.frame;
import static io.leveret.broker.testing.RawClient.header;
import static io.leveret.broker.testing.RawClient.join;
import static io.leveret.broker.testing.RawClient.method;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.testing.Amqp;
import io.leveret.broker.testing.RawClient;
import java.io.EOFException;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FramingTest extends ClientTestBase {
  private static final byte[] PUBLISH = publishOn(1);
  private static final byte[] NO_PROPERTIES = new byte[2];
  private static final byte[] TWO_BYTES_TO_COME = header(1, 2, NO_PROPERTIES);

  @TestFactory
  Stream<DynamicTest> badFramesCloseTheirOwnConnectionAndTouchNothingElse() {
    byte[] badEnd = method(1, Method.TX_SELECT);
    badEnd[badEnd.length - 1] = 0;
    return Stream.of(
        closes(501, "a wrong end marker", badEnd),
        closes(501, "an unknown frame type", frame(9, 1, new byte[1])),
        closes(501, "an unknown method", frame(METHOD, 1, new byte[] {0, 60, 0, 99})),
        closes(501, "a frame that only claims to be huge", new byte[] {METHOD, 0, 1, 127, 0, 0, 0}),
        closes(501, "a method that is cut short", method(1, Method.QUEUE_DECLARE, TICKET)),
        closes(501, "an ack that is cut short", method(1, Method.BASIC_ACK, 1)),
        closes(
            501,
            "a name that is not UTF-8",
            method(1, Method.QUEUE_PURGE, TICKET, (byte) 1, (byte) 0xff, bits())),
        closes(
            501,
            "a table that only claims to be huge",
            method(1, Method.QUEUE_DECLARE, TICKET, "q", bits(), Integer.MAX_VALUE)),
        closes(
            501,
            "an unknown field type",
            method(1, Method.QUEUE_DECLARE, TICKET, "q", bits(), new byte[] {0, '?'})),
        closes(
            501,
            "tables nested too deep",
            method(1, Method.QUEUE_DECLARE, TICKET, "q", bits(), nested(65))),
        closes(501, "a header that is cut short", PUBLISH, frame(HEADER, 1, new byte[4])),
        closes(501, "a missing property", PUBLISH, header(1, 0, new byte[] {(byte) 0x80, 0})),
        closes(
            501,
            "a body longer than announced",
            PUBLISH,
            TWO_BYTES_TO_COME,
            frame(BODY, 1, new byte[3])),
        closes(505, "a method in place of a header", PUBLISH, PUBLISH),
        closes(
            505,
            "a method inside a body",
            PUBLISH,
            TWO_BYTES_TO_COME,
            frame(BODY, 1, new byte[1]),
            PUBLISH),
        closes(505, "a second header", PUBLISH, TWO_BYTES_TO_COME, TWO_BYTES_TO_COME),
        closes(505, "a body with no header", PUBLISH, frame(BODY, 1, new byte[1])),
        closes(505, "a header with no method", TWO_BYTES_TO_COME),
        closes(505, "a heartbeat on a channel", frame(HEARTBEAT, 1, new byte[0])),
        closes(504, "a channel that is not open", method(2, Method.TX_SELECT)),
        closes(504, "a channel opened twice", method(1, Method.CHANNEL_OPEN, "")),
        closes(530, "a channel above the limit", method(2048, Method.CHANNEL_OPEN, "")),
        closes(503, "a method that only brokers send", method(1, Method.TX_SELECT_OK)),
        closes(
            540,
            "the immediate flag",
            method(1, Method.BASIC_PUBLISH, TICKET, "", "a", bits(false, true)),
            header(1, 0, NO_PROPERTIES)));
  }

  @Test
  void aBadFrameBehindAMethodThatHadToWaitClosesTheConnection() throws Exception {
    try (RawClient client = RawClient.open(broker.port())) {
      client.write(
          method(1, Method.QUEUE_DECLARE, TICKET, "synced", bits(false, true), new byte[0]),
          method(1, Method.CHANNEL_FLOW, bits(true)),
          frame(9, 1, new byte[1]));

      client.expect(Method.QUEUE_DECLARE_OK);
      client.expect(Method.CHANNEL_FLOW_OK);
      assertThat(client.expect(Method.CONNECTION_CLOSE).fields()).startsWith(501);
    }
  }

  @Test
  void channelsMayInterleaveAndTablesMayNestUpToTheLimit() throws Exception {
    try (RawClient raw = RawClient.open(broker.port())) {
      raw.send(2, Method.CHANNEL_OPEN, "");
      raw.expect(Method.CHANNEL_OPEN_OK);
      raw.write(
          PUBLISH,
          publishOn(2),
          TWO_BYTES_TO_COME,
          frame(BODY, 1, new byte[] {'x'}),
          header(2, 1, NO_PROPERTIES),
          frame(BODY, 2, new byte[] {'z'}),
          frame(HEARTBEAT, 0, new byte[0]),
          frame(BODY, 1, new byte[] {'y'}),
          method(2, Method.QUEUE_DECLARE, TICKET, "q", bits(), nested(64)));
      raw.expect(Method.QUEUE_DECLARE_OK);
    }

    assertThat(Amqp.consume(channel, "a").next(2)).containsExactlyInAnyOrder("xy", "z");
  }

  @Test
  void anotherProtocolIsToldWhichOneIsSpoken() throws Exception {
    try (RawClient raw = new RawClient(broker.port())) {
      raw.write("GET / HT".getBytes(UTF_8));

      assertThat(raw.rest()).containsExactly('A', 'M', 'Q', 'P', 0, 0, 9, 1);
    }
  }

  @ParameterizedTest
  @CsvSource({"2048, 131072", "2047, 131073", "2047, 4095"})
  void aClientCannotTuneBeyondTheLimits(int channels, int frameBytes) throws Exception {
    try (RawClient raw = new RawClient(broker.port())) {
      assertThat(raw.logIn().tune(channels, frameBytes, 0).expect(Method.CONNECTION_CLOSE).fields())
          .startsWith(530);
    }
  }

  @Test
  void framesAreSmallBeforeLogin() throws Exception {
    try (RawClient raw = new RawClient(broker.port())) {
      raw.greet().write(new byte[] {METHOD, 0, 0, 0, 1, 0, 0});

      assertThat(raw.expect(Method.CONNECTION_CLOSE).fields()).startsWith(501);
    }
  }

  @Test
  void aClientThatNeverFinishesItsHandshakeIsCutOff() throws Exception {
    broker.with("amqp.handshake.timeout", "200ms").restart();
    try (RawClient raw = new RawClient(broker.port())) {
      assertThat(raw.rest()).isEmpty();
    }
  }

  @Test
  void aSilentClientGetsHeartbeatsAndIsThenCutOff() throws Exception {
    try (RawClient raw =
        new RawClient(broker.port()).logIn().tune(2047, FRAME_MAX, 1).openVhost()) {
      assertThatThrownBy(raw::next).isInstanceOf(EOFException.class);
      assertThat(raw.heartbeats()).isPositive();
    }
  }

  private DynamicTest closes(int code, String what, byte[]... frames) {
    return dynamicTest(
        what + " gives " + code,
        () -> {
          try (RawClient raw = RawClient.open(broker.port())) {
            raw.write(join(frames));
            assertThat(raw.expect(Method.CONNECTION_CLOSE).fields()).startsWith(code);
          }
          Amqp.send(channel, "a", "bystander");
          assertThat(Amqp.drain(channel, "a")).containsExactly("bystander");
        });
  }

  private static byte[] publishOn(int number) {
    return method(number, Method.BASIC_PUBLISH, TICKET, "", "a", bits());
  }

  private static FieldTable nested(int depth) {
    return depth == 1 ? FieldTable.EMPTY : FieldTable.EMPTY.with("t", nested(depth - 1));
  }
}
