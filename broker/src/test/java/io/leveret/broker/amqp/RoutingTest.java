package io.leveret.broker.amqp;

import static io.leveret.broker.testing.Amqp.drain;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.GetResponse;
import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.testing.Amqp;
import io.leveret.broker.testing.RawClient;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RoutingTest extends ClientTestBase {
  @Test
  void aCycleOfExchangesDeliversOnce() throws Exception {
    channel.exchangeDeclare("inner", "fanout", false, false, true, null);
    channel.exchangeBind("inner", "amq.topic", "order.*");
    channel.exchangeBind("amq.topic", "inner", "");
    channel.queueBind("a", "inner", "");
    channel.queueBind("a", "amq.topic", "#.new");
    publish("amq.topic", "order.new", null, "both ways");
    publish("amq.topic", "order.old", null, "one way");
    channel.exchangeUnbind("inner", "amq.topic", "order.*");
    publish("amq.topic", "order.old", null, "no way");

    assertThat(drain(channel, "a")).containsExactly("both ways", "one way");
    assertThat(refusal(other -> other.basicPublish("inner", "", null, null)))
        .startsWith("403 ACCESS_REFUSED - cannot publish to internal");
  }

  @Test
  void theAlternateExchangeTakesWhatMatchesNothing() throws Exception {
    channel.exchangeDeclare(
        "x", "direct", false, false, Map.of("alternate-exchange", "amq.fanout"));
    channel.queueBind("a", "x", "known");
    channel.queueBind("b", "amq.fanout", "");
    publish("x", "known", null, "1");
    publish("x", "unknown", null, "2");

    assertThat(List.of(drain(channel, "a"), drain(channel, "b")))
        .containsExactly(List.of("1"), List.of("2"));
  }

  @Test
  void copiesGoOutAndBlindOnesLeaveNoTrace() throws Exception {
    publish("", "nowhere", Map.of("CC", List.of("a"), "BCC", List.of("a", "b")), "1");

    GetResponse copy = channel.basicGet("b", true);
    assertThat(copy.getProps().getHeaders()).containsOnlyKeys("CC");
    assertThat(drain(channel, "a")).containsExactly("1");
  }

  @ParameterizedTest
  @CsvSource({"all, plain both", "any, plain both", "all-with-x, both", "any-with-x, plain x both"})
  void headersMatchAsTheBindingSays(String mode, String expected) throws Exception {
    channel.queueBind("a", "amq.headers", "", Map.of("x-match", mode, "h", 1, "x-h", 2));
    publish("amq.headers", "", Map.of("h", 1L), "plain");
    publish("amq.headers", "", Map.of("x-h", 2), "x");
    publish("amq.headers", "", Map.of("h", 1, "x-h", 2), "both");
    publish("amq.headers", "", Map.of("h", 2), "neither");

    assertThat(String.join(" ", drain(channel, "a"))).isEqualTo(expected);
  }

  @Test
  void consistentHashingKeepsAKeyToOneQueueAndHonoursWeights() throws Exception {
    channel.exchangeDeclare("x", "x-consistent-hash");
    channel.queueBind("a", "x", "1");
    channel.queueBind("b", "x", "3");
    for (int i = 0; i < 800; i++) {
      publish("x", "key" + i % 400, null, "key" + i % 400);
    }

    List<String> light = drain(channel, "a");
    assertThat(light).hasSizeBetween(130, 270);
    assertThat(drain(channel, "b")).hasSize(800 - light.size()).doesNotContainAnyElementsOf(light);
  }

  @Test
  void aDeadLetterKeepsARoutingKeyThatIsNotText() throws Exception {
    Amqp.declare(
        channel, "dying", Map.of("x-max-length", 0, "x-dead-letter-exchange", "amq.headers"));
    channel.queueBind("dying", "amq.fanout", "");
    channel.queueBind("a", "amq.headers", "");
    byte[] key = new byte[200];
    Arrays.fill(key, (byte) 0xff);
    Encoder publish =
        new Encoder()
            .putInt(Method.BASIC_PUBLISH.id())
            .putShort(0)
            .putShortString("amq.fanout")
            .putByte(key.length)
            .putRaw(key)
            .putByte(0);
    try (RawClient raw = RawClient.open(broker.port())) {
      raw.write(
          RawClient.frame(RawClient.METHOD, 1, publish.toBytes()),
          RawClient.header(1, 0, new byte[2]));

      raw.send(
          1, Method.BASIC_CONSUME, RawClient.TICKET, "a", "", RawClient.bits(), FieldTable.EMPTY);
      raw.expect(Method.BASIC_CONSUME_OK);

      assertThat(raw.expect(Method.BASIC_DELIVER).fields())
          .endsWith("amq.headers", new String(key, UTF_8));
    }
  }
}
