package io.leveret.broker.engine.stream;

import static io.leveret.broker.testing.Amqp.consume;
import static io.leveret.broker.testing.Amqp.declare;
import static io.leveret.broker.testing.Amqp.persistent;
import static io.leveret.broker.testing.Amqp.send;
import static io.leveret.broker.testing.Amqp.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import io.leveret.broker.testing.Amqp.Inbox;
import io.leveret.broker.testing.TestBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StreamTest {
  @RegisterExtension final TestBroker broker = new TestBroker();
  private Channel channel;

  private void declareStream(Map<String, Object> arguments) throws Exception {
    Map<String, Object> all = new HashMap<>(arguments);
    all.put("x-queue-type", "stream");
    channel = broker.channel();
    channel.confirmSelect();
    declare(channel, "s", all);
  }

  private void append(String... bodies) throws Exception {
    send(channel, "s", bodies);
    channel.waitForConfirmsOrDie();
  }

  private void appendNumbered(int from, int to) throws Exception {
    append(
        IntStream.range(from, to).mapToObj(n -> n + " " + "x".repeat(200)).toArray(String[]::new));
  }

  private Inbox read(Map<String, Object> arguments) throws Exception {
    Channel reader = broker.channel();
    reader.basicQos(10_000);
    return consume(reader, "s", arguments);
  }

  private Inbox readFrom(Object offset) throws Exception {
    return read(Map.of("x-stream-offset", offset));
  }

  private static long offset(Delivery delivery) {
    return (Long) delivery.getProperties().getHeaders().get("x-stream-offset");
  }

  private List<String> files() throws IOException {
    try (Stream<Path> files = Files.list(broker.folder())) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(name -> name.startsWith("stream-"))
          .sorted()
          .toList();
    }
  }

  @Test
  void eachConsumerStartsWhereItAsksAndTakesNothingFromTheOthers() throws Exception {
    declareStream(Map.of());
    append("a", "b");
    assertThat(readFrom("first").next(2)).containsExactly("a", "b");
    append("c");
    Map<Object, Inbox> inboxes = new HashMap<>();
    Object tomorrow = java.util.Date.from(Instant.now().plus(Duration.ofDays(1)));
    Object yesterday = java.util.Date.from(Instant.now().minus(Duration.ofDays(1)));
    for (Object from : List.of("first", "last", "next", 1, 99L, "1h", yesterday, tomorrow)) {
      inboxes.put(from, readFrom(from));
    }
    Inbox byDefault = read(Map.of());
    assertThat(inboxes.get("last").next(1)).containsExactly("c");

    append("d");

    for (Object from : List.of("first", "1h", yesterday)) {
      assertThat(inboxes.get(from).next(4)).containsExactly("a", "b", "c", "d");
    }
    assertThat(inboxes.get(1).next(3)).containsExactly("b", "c", "d");
    for (Inbox later :
        List.of(inboxes.get("next"), inboxes.get(99L), inboxes.get(tomorrow), byDefault)) {
      assertThat(offset(later.next())).isEqualTo(3);
    }
    assertThat(channel.messageCount("s")).isEqualTo(4);
  }

  @Test
  void offsetsHoldAcrossSegmentsRestartsAndLostIndexes() throws Exception {
    declareStream(Map.of("x-stream-max-segment-size-bytes", 300_000));
    appendNumbered(0, 3_000);
    broker.restart();
    declareStream(Map.of("x-stream-max-segment-size-bytes", 300_000));
    appendNumbered(3_000, 6_000);
    assertThat(offset(readFrom(5_999).next())).isEqualTo(5_999);
    broker.stop();
    Files.delete(broker.folder().resolve(files().get(0)));
    assertThat(files().get(1)).endsWith(".idx");
    Files.writeString(broker.folder().resolve(files().get(1)), "damaged");
    broker.start();

    for (int from : new int[] {0, 777, 1_900, 2_999, 3_000, 5_990}) {
      Inbox inbox = readFrom(from);
      for (int expected = from; expected < Math.min(6_000, from + 1_500); expected++) {
        Delivery next = inbox.next();
        assertThat(offset(next)).isEqualTo(expected);
        assertThat(text(next.getBody())).startsWith(expected + " ");
      }
    }
  }

  @Test
  void filtersPickMessagesByTheirValue() throws Exception {
    declareStream(Map.of());
    for (String value : List.of("red", "green", "blue")) {
      send(channel, "s", persistent().headers(Map.of("x-stream-filter-value", value)), value);
      append("plain");
    }

    assertThat(
            read(Map.of("x-stream-offset", 0, "x-stream-filter", List.of("blue", "red"))).next(2))
        .containsExactly("red", "blue");
    assertThat(
            read(Map.of(
                    "x-stream-offset",
                    0,
                    "x-stream-filter",
                    "green",
                    "x-stream-match-unfiltered",
                    true))
                .next(4))
        .containsExactly("plain", "green", "plain", "plain");
  }

  @Test
  void retentionBySizeDropsTheOldestSegments() throws Exception {
    declareStream(Map.of("x-stream-max-segment-size-bytes", 20_000, "x-max-length-bytes", 100_000));
    appendNumbered(0, 3_000);

    await().until(() -> channel.messageCount("s") < 600);

    assertThat(channel.messageCount("s")).isGreaterThan(200);
    assertThat(offset(readFrom("first").next())).isBetween(2_400L, 2_800L);
  }

  @Test
  void retentionByAgeGoesOnWhenTheStreamIsQuiet() throws Exception {
    declareStream(Map.of("x-stream-max-segment-size-bytes", 20_000, "x-max-age", "1s"));
    appendNumbered(0, 1_000);

    await().until(() -> channel.messageCount("s") < 200);

    await().untilAsserted(() -> assertThat(files()).hasSize(1));
  }

  @Test
  void deletingItCancelsConsumersAndRemovesItsFiles() throws Exception {
    declareStream(Map.of());
    append("a");
    CountDownLatch received = new CountDownLatch(1);
    CountDownLatch cancelled = new CountDownLatch(1);
    channel.basicQos(1);
    channel.basicConsume(
        "s",
        false,
        Map.of("x-stream-offset", 0),
        (tag, delivery) -> received.countDown(),
        tag -> cancelled.countDown());
    assertThat(received.await(60, TimeUnit.SECONDS)).isTrue();

    assertThat(channel.queueDelete("s").getMessageCount()).isEqualTo(1);

    assertThat(cancelled.await(60, TimeUnit.SECONDS)).isTrue();
    await().until(() -> files().isEmpty());
  }

  @Test
  void aMissingLastSegmentRefusesTheStart() throws Exception {
    declareStream(Map.of("x-stream-max-segment-size-bytes", 1));
    append("a");
    assertThat(readFrom(0).next(1)).containsExactly("a");
    append("b");
    assertThat(readFrom(1).next(1)).containsExactly("b"); // So the checkpoint for "a" is written.
    broker.stop();
    for (String name : files()) {
      Files.delete(broker.folder().resolve(name));
    }

    assertThatThrownBy(broker::start).hasMessageContainingAll("stream-", "missing");
  }

  @Test
  void whatOnlyAQueueCanDoIsRefused() throws Exception {
    declareStream(Map.of());

    assertThatThrownBy(() -> consume(broker.channel(), "s"))
        .cause()
        .hasMessageContaining("prefetch count is not set");
    assertThatThrownBy(() -> broker.channel().basicGet("s", false))
        .cause()
        .hasMessageContaining("NOT_IMPLEMENTED");
    assertThatThrownBy(() -> broker.channel().queuePurge("s"))
        .cause()
        .hasMessageContaining("NOT_IMPLEMENTED");
    assertThatThrownBy(() -> readFrom("soon")).cause().hasMessageContaining("x-stream-offset");
    assertThatThrownBy(
            () ->
                declare(
                    broker.channel(), "t", Map.of("x-queue-type", "stream", "x-message-ttl", 1)))
        .cause()
        .hasMessageContaining("x-message-ttl");
  }
}
