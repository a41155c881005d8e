package io.leveret.broker.amqp;

import static io.leveret.broker.testing.Amqp.consume;
import static io.leveret.broker.testing.Amqp.send;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import io.leveret.broker.testing.Amqp;
import io.leveret.broker.testing.Amqp.Inbox;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class ConsumingTest extends ClientTestBase {
  @Test
  void eachConsumerHasItsOwnPrefetch() throws Exception {
    send(channel, "a", "1", "2", "3", "4", "5", "6");
    channel.basicQos(2);
    Inbox first = consume(channel, "a");
    assertThat(first.next(2)).containsExactly("1", "2");
    assertThat(consume(channel, "a").next(2)).containsExactly("3", "4");
    channel.basicAck(1, false);

    assertThat(first.next(1)).containsExactly("5");
    assertThat(ready("a")).isEqualTo(1);
  }

  @Test
  void aChannelsPrefetchCountsWhatIsAlreadyOutUntilAnotherReplacesIt() throws Exception {
    send(channel, "a", "1", "2");
    consume(channel, "a").next(2);
    channel.basicQos(2, true);
    Inbox other = consume(channel, "b");
    send(channel, "b", "3", "4");
    assertThat(ready("b")).isEqualTo(2);

    channel.basicAck(1, false);
    assertThat(other.next(1)).containsExactly("3");
    assertThat(ready("b")).isEqualTo(1);
    channel.basicQos(10);
    assertThat(other.next(1)).containsExactly("4");
  }

  @Test
  void equalConsumersTakeTurnsOnceAHigherOneIsFull() throws Exception {
    Inbox first = consume(channel, "a");
    Inbox second = consume(channel, "a");
    channel.basicQos(1);
    Inbox high = consume(channel, "a", Map.of("x-priority", 5));
    send(channel, "a", "1", "2", "3", "4", "5");

    assertThat(high.next(1)).containsExactly("1");
    assertThat(List.of(first.next(2), second.next(2)))
        .containsExactlyInAnyOrder(List.of("2", "4"), List.of("3", "5"));
  }

  @Test
  void theNextSingleActiveConsumerTakesOver() throws Exception {
    Amqp.declare(channel, "q", Map.of("x-single-active-consumer", true));
    Channel leaving = connection.createChannel();
    Inbox active = consume(leaving, "q");
    Inbox waiting = consume(channel, "q");
    send(channel, "q", "1", "2");
    assertThat(active.next(2)).containsExactly("1", "2");
    leaving.close();

    assertThat(waiting.next(2)).containsExactly("1", "2");
  }

  @Test
  void anExclusiveConsumerIsAloneAndHearsOfItsQueuesEnd() throws Exception {
    CompletableFuture<String> cancelled = new CompletableFuture<>();
    channel.basicConsume(
        "a", true, "mine", false, true, null, (tag, delivery) -> {}, cancelled::complete);
    assertThat(refusal(other -> consume(other, "a"))).endsWith("in exclusive use");
    broker.channel().queueDelete("a");

    assertThat(cancelled.get(60, TimeUnit.SECONDS)).isEqualTo("mine");
  }

  @Test
  void recoverRedeliversAndForgetsTheOldTags() throws Exception {
    assertThat(
            refusal(
                other -> {
                  send(other, "a", "1");
                  other.basicGet("a", false);
                  other.basicRecover();
                  assertThat(other.basicGet("a", true).getEnvelope().isRedeliver()).isTrue();
                  other.basicAck(1, false);
                }))
        .endsWith("unknown delivery tag 1");
  }

  @Test
  void aMessageWithATtlOfZeroGetsOneChance() throws Exception {
    channel.txSelect();
    Inbox inbox = consume(channel, "a");
    for (int i = 0; i < 200; i++) {
      channel.basicPublish(
          "",
          "a",
          new AMQP.BasicProperties.Builder().expiration("0").build(),
          ("m" + i).getBytes(UTF_8));
      channel.txCommit();
      assertThat(inbox.next(1)).containsExactly("m" + i);
      channel.basicRecover();
    }
  }

  @Test
  void aConsumerThatNeverAcksLosesItsChannelAndTheMessageGoesBack() throws Exception {
    broker.with("consumer.timeout", "200ms").restart();
    Channel idle = broker.channel();
    send(idle, "a", "1");
    consume(idle, "a").next();

    await().until(() -> !idle.isOpen());
    assertThat(idle.getCloseReason()).hasMessageContaining("delivery acknowledgement timed out");
    assertThat(Amqp.drain(broker.channel(), "a")).containsExactly("1");
  }

  @Test
  void aQueuesOwnTimeoutAppliesBehindAnOlderDeliveryThatHasLonger() throws Exception {
    broker.with("consumer.timeout", "200ms").restart();
    Channel idle = broker.channel();
    Amqp.declare(idle, "patient", Map.of("x-consumer-timeout", 3_600_000));
    send(idle, "patient", "1");
    send(idle, "a", "2");
    consume(idle, "patient").next();
    consume(idle, "a").next();

    await().until(() -> !idle.isOpen());
    assertThat(idle.getCloseReason()).hasMessageContaining("Timeout value used: 200 ms");
  }
}
