package io.leveret.broker.engine.queue;

import static io.leveret.broker.testing.Amqp.consume;
import static io.leveret.broker.testing.Amqp.declare;
import static io.leveret.broker.testing.Amqp.drain;
import static io.leveret.broker.testing.Amqp.persistent;
import static io.leveret.broker.testing.Amqp.send;
import static io.leveret.broker.testing.Amqp.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import io.leveret.broker.message.Address;
import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import io.leveret.broker.session.Session;
import io.leveret.broker.testing.Amqp.Inbox;
import io.leveret.broker.testing.Local;
import io.leveret.broker.testing.TestBroker;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueueRulesTest {
  private static final Map<String, Object> TO_DEAD =
      Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", "dead");

  @RegisterExtension final TestBroker broker = new TestBroker();
  private Channel channel;

  @BeforeEach
  void declareDeadLetterQueue() throws Exception {
    channel = broker.channel();
    declare(channel, "dead");
  }

  private void declareWithDeadLetters(Map<String, Object> arguments) throws IOException {
    Map<String, Object> all = new HashMap<>(TO_DEAD);
    all.putAll(arguments);
    declare(channel, "q", all);
  }

  @Test
  void aDroppedChannelsMessagesReturnToTheirPlacesMarkedRedelivered() throws Exception {
    declare(channel, "q");
    send(channel, "q", "1", "2", "3", "4");
    Channel first = broker.channel();
    Channel second = broker.channel();
    assertThat(channel.messageCount("q")).isEqualTo(4);
    first.basicGet("q", false);
    second.basicGet("q", false);
    first.basicGet("q", false);

    second.close();
    first.getConnection().close();

    List<String> seen = new ArrayList<>();
    for (GetResponse next; (next = channel.basicGet("q", true)) != null; ) {
      seen.add(text(next.getBody()) + (next.getEnvelope().isRedeliver() ? " again" : ""));
    }
    assertThat(seen).containsExactly("1 again", "2 again", "3 again", "4");
  }

  @Test
  void higherPrioritiesComeFirstAlsoAfterARestart() throws Exception {
    declare(channel, "q", Map.of("x-max-priority", 5));
    send(channel, "q", persistent(), "none");
    send(channel, "q", persistent().priority(5), "five");
    send(channel, "q", persistent().priority(2), "two");
    send(channel, "q", persistent().priority(200), "capped");
    assertThat(channel.messageCount("q")).isEqualTo(4);

    broker.restart();

    assertThat(drain(broker.channel(), "q")).containsExactly("five", "capped", "two", "none");
  }

  @Test
  void anExpiredMessageIsDeadLetteredWithoutItsTtl() throws Exception {
    declareWithDeadLetters(Map.of("x-message-ttl", 600_000));
    send(channel, "q", persistent().expiration("20"), "brief");
    send(channel, "q", "lasting");

    AMQP.BasicProperties dead = consume(channel, "dead").next().getProperties();

    assertThat(dead.getExpiration()).isNull();
    assertThat(dead.getHeaders().get("x-first-death-reason")).hasToString("expired");
    assertThat(dead.getHeaders().get("x-death").toString()).contains("original-expiration=20");
    assertThat(drain(channel, "q")).containsExactly("lasting");
  }

  @Test
  void aTtlOfZeroDeliversNowOrExpires() throws Exception {
    declareWithDeadLetters(Map.of("x-message-ttl", 0));
    send(channel, "q", "nobody listens");
    Inbox inbox = consume(channel, "q");
    send(channel, "q", "somebody listens");

    assertThat(inbox.next(1)).containsExactly("somebody listens");
    assertThat(consume(channel, "dead").next(1)).containsExactly("nobody listens");
  }

  @Test
  void aTtlRunsOnAcrossARestart() throws Exception {
    declareWithDeadLetters(Map.of("x-message-ttl", 400));
    send(channel, "q", "old");

    broker.restart();

    assertThat(consume(broker.channel(), "dead").next(1)).containsExactly("old");
  }

  @ParameterizedTest
  @CsvSource({
    "x-max-length, 2, drop-head, true, bb cc, aa",
        "x-max-length-bytes, 5, drop-head, true, bb cc, aa",
    "x-max-length, 2, reject-publish, false, aa bb, ''",
        "x-max-length-bytes, 5, reject-publish-dlx, false, aa bb, cc"
  })
  void aFullQueueOverflowsAsAsked(
      String limit, int value, String overflow, boolean allConfirmed, String kept, String dead)
      throws Exception {
    declareWithDeadLetters(Map.of(limit, value, "x-overflow", overflow));
    channel.confirmSelect();
    send(channel, "q", "aa", "bb", "cc");

    assertThat(channel.waitForConfirms()).isEqualTo(allConfirmed);
    assertThat(String.join(" ", drain(channel, "q"))).isEqualTo(kept);
    await().until(() -> channel.messageCount("dead") == dead.length() / 2);
    assertThat(String.join(" ", drain(channel, "dead"))).isEqualTo(dead);
  }

  @Test
  void anUnusedQueueExpires() throws Exception {
    declare(channel, "q", Map.of("x-expires", 50));

    try (var local = broker.broker().connector().connect("/")) {
      // A publish shows whether it is there and, unlike a declaration, does not count as a use.
      Session session = local.openSession();
      Message probe = new Message(Address.of("", "q"), MessageProperties.EMPTY, new byte[0]);
      await().until(() -> session.send(probe, true, 0).isCompletedExceptionally());
    }
  }

  @Test
  void aQuorumQueueKeepsTransientMessagesAndCountsAcrossARestartUntilItParksThem()
      throws Exception {
    declare(channel, "q", Map.of("x-queue-type", "quorum", "x-delivery-limit", 2));
    send(channel, "q", new AMQP.BasicProperties.Builder(), "poison");
    channel.basicNack(channel.basicGet("q", false).getEnvelope().getDeliveryTag(), false, true);
    assertThat(channel.messageCount("q")).isEqualTo(1);
    broker.restart();
    channel = broker.channel();

    for (long count = 1; count <= 2; count++) {
      GetResponse again = channel.basicGet("q", false);
      assertThat(again.getProps().getHeaders()).containsEntry("x-delivery-count", count);
      channel.basicReject(again.getEnvelope().getDeliveryTag(), true);
    }
    assertThat(channel.basicGet("q", false)).isNull();

    await().ignoreExceptions().until(() -> broker.channel().messageCount("DLQ") == 1);
    broker.restart();
    assertThat(drain(broker.channel(), "DLQ")).containsExactly("poison");
  }

  @Test
  void aRetryWaitsWithoutHoldingUpOtherMessages() throws Exception {
    declare(channel, "q", Map.of("x-delayed-retry-min", 600_000));
    send(channel, "q", "failing", "fine");

    channel.basicNack(channel.basicGet("q", false).getEnvelope().getDeliveryTag(), false, true);

    assertThat(drain(channel, "q")).containsExactly("fine");
    assertThat(channel.messageCount("q")).isEqualTo(1);
  }

  @Test
  void aPoisonMessageThatExpiresBackIntoItsQueueIsParkedWhereRabbitMqDropsIt() throws Exception {
    declare(
        channel,
        "wait",
        Map.of("x-message-ttl", 1, "x-dead-letter-exchange", "", "x-dead-letter-routing-key", "q"));
    declare(
        channel,
        "q",
        Map.of(
            "x-delivery-limit",
            0,
            "x-dead-letter-exchange",
            "",
            "x-dead-letter-routing-key",
            "wait"));
    declare(channel, "DLQ");
    send(channel, "q", "poison");

    channel.basicNack(channel.basicGet("q", false).getEnvelope().getDeliveryTag(), false, true);

    assertThat(consume(channel, "DLQ").next(1)).containsExactly("poison");
  }

  @Test
  void delayedMessagesComeInOrderOfTheirTimesAlsoAfterARestart() throws Exception {
    channel.exchangeDeclare(
        "later", "x-delayed-message", true, false, Map.of("x-delayed-type", "direct"));
    declare(channel, "q");
    channel.queueBind("q", "later", "key");
    channel.txSelect(); // One commit gives them all the same starting time.
    for (int delayMs : new int[] {600_000, 700, 500, 0}) {
      channel.basicPublish(
          "later",
          "key",
          new AMQP.BasicProperties.Builder().headers(Map.of("x-delay", delayMs)).build(),
          ("" + delayMs).getBytes(UTF_8));
    }
    channel.txCommit();
    assertThat(text(channel.basicGet("q", true).getBody())).isEqualTo("0");

    broker.restart();
    channel = broker.channel();

    Inbox inbox = consume(channel, "q");
    assertThat(inbox.next().getProperties().getHeaders()).containsEntry("x-delay", -500L);
    assertThat(inbox.next(1)).containsExactly("700");
    assertThat(channel.messageCount("q")).isZero();
    assertThat(inbox.deliveries()).isEmpty();
  }

  @Test
  void aQueueMayDeadLetterToADelayingExchangeOfItsOwnName() throws Exception {
    channel.exchangeDeclare(
        "q", "x-delayed-message", true, false, Map.of("x-delayed-type", "fanout"));
    channel.queueBind("dead", "q", "");
    declare(channel, "q", Map.of("x-message-ttl", 0, "x-dead-letter-exchange", "q"));

    send(channel, "q", persistent().headers(Map.of("x-delay", 1)), "late");

    await().until(() -> channel.messageCount("dead") == 1);
  }

  @Test
  void aMessageThatALengthLimitBringsToTheHeadExpiresOnTime() throws Exception {
    declare(channel, "q", Map.of("x-max-length", 1));
    send(channel, "q", "for ever");
    assertThat(channel.messageCount("q")).isEqualTo(1);
    // Unlike a declaration, reading its backlog does not make the queue look at its head.
    Local local = new Local(broker);
    Local.Taker idle = local.pull("q");

    local.publish("q", Local.persistent().expiration("50"), "brief");

    await().until(() -> idle.subscription.backlog() == 0);
  }

  @Test
  void aDeadLetterCycleThroughADeduplicatingExchangeEnds() throws Exception {
    channel.exchangeDeclare("once", "x-message-deduplication", true);
    declare(channel, "q", Map.of("x-message-ttl", 0, "x-dead-letter-exchange", "once"));
    channel.queueBind("q", "once", "");
    channel.queueBind("dead", "once", "");

    send(channel, "q", persistent().headers(Map.of("x-deduplication-header", "a")), "round");

    await().during(Duration.ofMillis(300)).until(() -> channel.messageCount("dead") == 1);
  }
}
