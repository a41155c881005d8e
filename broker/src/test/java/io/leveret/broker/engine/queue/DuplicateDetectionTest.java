package io.leveret.broker.engine.queue;

import static io.leveret.broker.testing.Amqp.consume;
import static io.leveret.broker.testing.Amqp.declare;
import static io.leveret.broker.testing.Amqp.drain;
import static io.leveret.broker.testing.Amqp.persistent;
import static io.leveret.broker.testing.Amqp.send;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import io.leveret.broker.testing.Amqp.Inbox;
import io.leveret.broker.testing.TestBroker;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DuplicateDetectionTest {
  @RegisterExtension final TestBroker broker = new TestBroker();

  private static boolean publish(Channel channel, String exchange, String... ids) throws Exception {
    channel.confirmSelect();
    for (String id : ids) {
      channel.basicPublish(
          exchange,
          "q",
          persistent().headers(Map.of("x-deduplication-header", id)).build(),
          id.getBytes(UTF_8));
    }
    return channel.waitForConfirms();
  }

  @Test
  void aRepeatIsConfirmedAndDroppedWhileItsIdIsInTheWindowAlsoAfterARestart() throws Exception {
    Channel channel = broker.channel();
    declare(channel, "q", Map.of("x-message-deduplication", true, "x-cache-size", 3));
    assertThat(publish(channel, "", "a", "b", "a", "c", "d")).isTrue();
    send(channel, "q", "no id", "no id");
    assertThat(drain(channel, "q")).containsExactly("a", "b", "c", "d", "no id", "no id");

    broker.restart();
    channel = broker.channel();

    assertThat(publish(channel, "", "b", "c", "d", "a")).isTrue();
    assertThat(drain(channel, "q")).containsExactly("a");
  }

  @Test
  void aRefusedMessageMayBeSentAgain() throws Exception {
    Channel channel = broker.channel();
    declare(
        channel,
        "q",
        Map.of("x-message-deduplication", true, "x-max-length", 1, "x-overflow", "reject-publish"));
    assertThat(publish(channel, "", "a", "b")).isFalse();
    assertThat(drain(channel, "q")).containsExactly("a");

    assertThat(publish(channel, "", "b")).isTrue();

    assertThat(drain(channel, "q")).containsExactly("b");
  }

  @Test
  void aDeadLetterThatComesBackIsNoRepeat() throws Exception {
    Channel channel = broker.channel();
    declare(channel, "q", Map.of("x-message-deduplication", true, "x-dead-letter-exchange", ""));
    publish(channel, "", "a");
    Inbox inbox = consume(channel, "q");

    channel.basicReject(inbox.next().getEnvelope().getDeliveryTag(), false);

    assertThat(inbox.next(1)).containsExactly("a");
  }

  @Test
  void aDeduplicatingExchangePassesEachIdOnce() throws Exception {
    Channel channel = broker.channel();
    channel.exchangeDeclare(
        "once", "x-message-deduplication", true, false, Map.of("x-cache-size", 10));
    declare(channel, "q");
    channel.queueBind("q", "once", "");
    publish(channel, "once", "a", "a", "b");

    broker.restart();
    channel = broker.channel();
    publish(channel, "once", "b", "a", "c");

    assertThat(consume(channel, "q").next(3)).containsExactly("a", "b", "c");
  }
}
