package io.leveret.broker.amqp;

import static io.leveret.broker.testing.Amqp.drain;
import static io.leveret.broker.testing.Amqp.send;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import io.leveret.broker.amqp.wire.JmsFields;
import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.MessageProperties;
import io.leveret.broker.testing.Amqp;
import io.leveret.broker.testing.RawClient;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PublishingTest extends ClientTestBase {
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 131_064, 131_065, 300_000, 1 << 20})
  void bodiesUpToTheLimitArriveWhole(int size) throws Exception {
    byte[] body = new byte[size];
    new Random(size).nextBytes(body);
    channel.basicPublish("", "a", null, body);

    assertThat(channel.basicGet("a", true).getBody()).isEqualTo(body);
  }

  @Test
  void aJmsSenderWhoseClockIsBehindLosesNoMessageToItsTimeToLive() throws Exception {
    long sentMs = System.currentTimeMillis() - 3_600_000;
    MessageProperties properties =
        MessageProperties.builder()
            .expiration("600000")
            .headers(
                FieldTable.of(Map.of("JMSTimestamp", sentMs, "JMSExpiration", sentMs + 600_000)))
            .build();
    Channel reader = broker.channel();
    reader.queueDeclare("timed", false, false, false, null);

    try (RawClient client = new RawClient(broker.port())) {
      client.logIn(JmsFields.CAPABILITY).tune(2047, RawClient.FRAME_MAX, 0).openVhost();
      client.write(
          RawClient.method(1, Method.JMS_EXPECT, 1L, 0L),
          RawClient.method(1, Method.BASIC_PUBLISH, RawClient.TICKET, "", "timed", (byte) 0),
          RawClient.header(1, 0, properties.encoded()));
      client.expect(Method.JMS_OK);
    }

    assertThat(reader.basicGet("timed", true)).isNotNull();
  }

  @Test
  void aBadMessageClosesOnlyItsChannel() throws Exception {
    assertThat(refusal(other -> other.basicPublish("", "a", null, new byte[(1 << 20) + 1])))
        .endsWith("message size 1048577 is larger than configured max size 1048576");
    assertThat(refusal(other -> send(other, "a", Amqp.persistent().expiration("12x"), "")))
        .endsWith("invalid expiration '12x': {leftover_string,\"x\"}");
    assertThat(refusal(other -> send(other, "a", Amqp.persistent().userId("other"), "")))
        .contains("user_id property set to 'other'");
    assertThat(ready("a")).isZero();
  }

  @Test
  void aReturnComesBeforeItsConfirm() throws Exception {
    List<String> events = new CopyOnWriteArrayList<>();
    channel.addReturnListener(returned -> events.add(returned.getReplyText()));
    channel.addConfirmListener((tag, multiple) -> events.add("ack " + tag), (tag, multiple) -> {});
    channel.confirmSelect();
    channel.basicPublish("", "nowhere", true, null, null);
    channel.waitForConfirmsOrDie(60_000);

    assertThat(events).containsExactly("NO_ROUTE", "ack 1");
  }

  @Test
  void oneFullQueueAmongTheTargetsMeansANack() throws Exception {
    Amqp.declare(channel, "full", Map.of("x-max-length", 1, "x-overflow", "reject-publish"));
    channel.confirmSelect();
    publish("", "a", Map.of("CC", List.of("full")), "1");
    assertThat(channel.waitForConfirms(60_000)).isTrue();
    publish("", "a", Map.of("CC", List.of("full")), "2");
    assertThat(channel.waitForConfirms(60_000)).isFalse();
  }

  @Test
  void aQueueDeletedInMidFlightLeavesNoPublisherWaiting() throws Exception {
    Channel other = broker.channel();
    channel.confirmSelect();
    for (int i = 0; i < 1000; i++) {
      send(channel, "a", "message");
      if (i == 500) {
        other.queueDeleteNoWait("a", false, false);
      }
    }

    assertThat(channel.waitForConfirms(60_000)).isTrue();
  }

  @Test
  void aTransactionsPublishesAndAcksCountOnlyOnceCommitted() throws Exception {
    send(channel, "a", "in");
    channel.txSelect();
    long tag = channel.basicGet("a", false).getEnvelope().getDeliveryTag();
    channel.basicAck(tag, false);
    send(channel, "b", "dropped");
    channel.txRollback();
    channel.basicAck(tag, false);
    send(channel, "b", "out");
    assertThat(ready("b")).isZero();
    channel.txCommit();
    channel.basicRecover();

    assertThat(List.of(drain(channel, "a"), drain(channel, "b")))
        .containsExactly(List.of(), List.of("out"));
    assertThat(refusal(Channel::txCommit)).endsWith("channel is not transactional");
  }

  @Test
  void aDirectReplyReachesTheChannelThatAsked() throws Exception {
    String pseudoQueue = "amq.rabbitmq.reply-to";
    BlockingQueue<Delivery> replies = new LinkedBlockingQueue<>();
    channel.basicConsume(
        pseudoQueue,
        true,
        Map.of("x-priority", "ignored"),
        (tag, reply) -> replies.add(reply),
        tag -> {});
    send(channel, "a", Amqp.persistent().replyTo(pseudoQueue), "ping");
    Channel server = broker.channel();
    send(server, Amqp.consume(server, "a").next().getProperties().getReplyTo(), "pong");

    assertThat(replies.poll(60, TimeUnit.SECONDS).getBody()).asString(UTF_8).isEqualTo("pong");
    assertThat(refusal(other -> send(other, "a", Amqp.persistent().replyTo(pseudoQueue), "")))
        .endsWith("fast reply consumer does not exist");
  }
}
