package io.leveret.broker.engine.flow;

import static io.leveret.broker.testing.Amqp.consume;
import static io.leveret.broker.testing.Amqp.declare;
import static io.leveret.broker.testing.Amqp.persistent;
import static io.leveret.broker.testing.Amqp.send;
import static io.leveret.broker.testing.Amqp.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import io.leveret.broker.testing.Amqp.Inbox;
import io.leveret.broker.testing.TestBroker;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every test here moves several times the budget. */
class MemoryBudgetTest {
  private static final int COUNT = 20_000;
  private static final String PADDING = " " + "x".repeat(500);

  @RegisterExtension final TestBroker broker = new TestBroker().with("memory.budget", "2MiB");

  private static void fill(
      Channel channel, String exchange, AMQP.BasicProperties.Builder properties) throws Exception {
    channel.confirmSelect();
    for (int n = 0; n < COUNT; n++) {
      channel.basicPublish(
          exchange,
          "q",
          properties.deliveryMode(n % 3 == 0 ? 2 : 1).build(),
          (n + PADDING).getBytes(UTF_8));
    }
    channel.waitForConfirmsOrDie(60_000);
  }

  private static void expect(Channel channel, String queue, IntStream numbers) throws Exception {
    channel.basicQos(200);
    Inbox inbox = consume(channel, queue);
    for (int expected : numbers.toArray()) {
      Delivery next = inbox.next();
      assertThat(text(next.getBody())).isEqualTo(expected + PADDING);
      channel.basicAck(next.getEnvelope().getDeliveryTag(), false);
    }
    assertThat(channel.messageCount(queue)).isZero();
    assertThat(inbox.deliveries()).isEmpty();
  }

  @Test
  void deepQueuesGiveEverythingBackInOrder() throws Exception {
    Channel channel = broker.channel();
    declare(channel, "q");
    channel.queueDeclare("transient", false, false, false, null);
    channel.queueBind("q", "amq.fanout", "");
    channel.queueBind("transient", "amq.fanout", "");

    fill(channel, "amq.fanout", persistent());

    expect(channel, "q", IntStream.range(0, COUNT));
    expect(channel, "transient", IntStream.range(0, COUNT));
  }

  @Test
  void pagedTransientMessagesDoNotSurviveARestart() throws Exception {
    declare(broker.channel(), "q");
    fill(broker.channel(), "", persistent());

    broker.restart();

    expect(broker.channel(), "q", IntStream.range(0, COUNT).filter(n -> n % 3 == 0));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void unackedBodiesLeaveMemoryAndComeBackWhenRefused(boolean requeue) throws Exception {
    Channel channel = broker.channel();
    declare(
        channel, "q", Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", "dead"));
    declare(channel, "dead");
    fill(channel, "", persistent());
    channel.basicQos(5_000);
    Inbox inbox = consume(channel, "q");
    inbox.next(5_000);
    channel.basicCancel(inbox.tag());

    channel.basicNack(0, true, requeue);

    expect(channel, requeue ? "q" : "dead", IntStream.range(0, requeue ? COUNT : 5_000));
  }

  @Test
  void limitsReachMessagesOnDisk() throws Exception {
    Channel channel = broker.channel();
    declare(
        channel,
        "q",
        Map.of(
            "x-max-length",
            15_000,
            "x-message-ttl",
            1_500,
            "x-dead-letter-exchange",
            "",
            "x-dead-letter-routing-key",
            "dead"));
    declare(channel, "dead");

    fill(channel, "", persistent());

    expect(channel, "dead", IntStream.range(0, COUNT));
  }

  @Test
  void delayedMessagesWaitOnDisk() throws Exception {
    Channel channel = broker.channel();
    channel.exchangeDeclare(
        "later", "x-delayed-message", true, false, Map.of("x-delayed-type", "fanout"));
    declare(channel, "q");
    channel.queueBind("q", "later", "");

    fill(channel, "later", persistent().headers(Map.of("x-delay", 1_500)));

    expect(channel, "q", IntStream.range(0, COUNT));
  }

  @Test
  void aPurgeReachesMessagesOnDiskAndSparesUnackedOnes() throws Exception {
    Channel channel = broker.channel();
    declare(channel, "q");
    fill(channel, "", persistent());
    channel.basicGet("q", false);

    assertThat(channel.queuePurge("q").getMessageCount()).isEqualTo(COUNT - 1);

    broker.restart();
    expect(broker.channel(), "q", IntStream.of(0));
  }

  @Test
  void theAlarmBlocksPublishersAndClearsAsConsumersAck() throws Exception {
    Channel consumer = broker.channel();
    declare(consumer, "q");
    fill(broker.channel(), "", persistent());
    Inbox hoarded =
        consume(consumer, "q"); // With no prefetch, even its bare entries fill the budget.
    Channel publisher = broker.channel();
    BlockingQueue<String> events = new LinkedBlockingQueue<>();
    publisher.getConnection().addBlockedListener(events::add, () -> events.add("unblocked"));
    try (var local = broker.broker().connector().connect("/")) {
      await().until(() -> local.alarm() != null && hoarded.deliveries().size() > 5_000);
      await()
          .until(
              () -> {
                send(publisher, "nowhere", "probe");
                return !events.isEmpty();
              });
    }
    assertThat(events.poll()).isEqualTo("low on memory");

    for (int n = 0; n < COUNT; n++) {
      consumer.basicAck(hoarded.next().getEnvelope().getDeliveryTag(), false);
    }

    assertThat(events.poll(60, TimeUnit.SECONDS)).isEqualTo("unblocked");
    send(publisher, "q", "after");
    assertThat(hoarded.next(1)).containsExactly("after");
  }
}
