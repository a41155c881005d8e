package io.leveret.broker;

import static io.leveret.broker.testing.Amqp.consume;
import static io.leveret.broker.testing.Amqp.declare;
import static io.leveret.broker.testing.Amqp.send;
import static io.leveret.broker.testing.Amqp.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import io.leveret.broker.testing.Amqp.Inbox;
import io.leveret.broker.testing.BrokerProcess;
import io.leveret.broker.testing.TestBroker;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kills the real process under load. {@code -Dcrash.rounds=100} runs it for longer. */
class CrashTest {
  private static final int ROUNDS = Integer.getInteger("crash.rounds", 3);
  private static final String PADDING = " " + "x".repeat(700);

  @TempDir Path folder;
  private final Random random = new Random(Long.getLong("crash.seed", 1));

  /** A queue that gets numbered messages, and what is known for certain about them. */
  private static final class Flow {
    final String queue;
    final Map<String, Object> arguments;
    final AtomicLong confirmedBelow = new AtomicLong();
    final AtomicLong maybeAckedBelow = new AtomicLong();
    long next;

    Flow(String queue, Map<String, Object> arguments) {
      this.queue = queue;
      this.arguments = arguments;
    }
  }

  private final Flow classic = new Flow("classic", Map.of());
  private final Flow quorum =
      new Flow("quorum", Map.of("x-queue-type", "quorum", "x-delivery-limit", -1));
  private final Flow stream =
      new Flow(
          "stream", Map.of("x-queue-type", "stream", "x-stream-max-segment-size-bytes", 1 << 20));

  /** Its consumer moves each message to {@code moved}, in a transaction. */
  private final Flow moving = new Flow("moving", Map.of());

  private final AtomicLong committedBelow = new AtomicLong();

  @Test
  void everyConfirmedAndUnackedMessageIsBackInOrder() throws Exception {
    for (int round = 0; round <= ROUNDS; round++) {
      try (BrokerProcess broker =
          new BrokerProcess(
              folder, "-Xmx96m", "-Dleveret.memory.budget=4MiB", "-XX:TieredStopAtLevel=1")) {
        int port = broker.port();
        try (var client = TestBroker.factory(port).newConnection()) {
          verifyAndEmpty(client);
        }
        if (round < ROUNDS) {
          loadAndKill(port, broker);
        }
      }
    }
  }

  private void loadAndKill(int port, BrokerProcess broker) throws Exception {
    List<Flow> flows = List.of(classic, quorum, stream, moving);
    List<Long> goals = flows.stream().map(flow -> flow.next + 200 + random.nextInt(3_000)).toList();
    List<Thread> publishers = new ArrayList<>();
    for (Flow flow : flows) {
      Channel channel = TestBroker.factory(port).newConnection().createChannel();
      publishers.add(new Thread(() -> publish(channel, flow)));
    }
    ackOnly(port, classic, classic.next + 100);
    ackOnly(port, quorum, Long.MAX_VALUE);
    move(port);
    publishers.forEach(Thread::start);
    await()
        .atMost(Duration.ofMinutes(2))
        .pollInterval(Duration.ofMillis(5))
        .until(
            () ->
                IntStream.range(0, flows.size())
                    .allMatch(i -> flows.get(i).confirmedBelow.get() >= goals.get(i)));
    broker.kill();
    for (Thread publisher : publishers) {
      publisher.join();
    }
  }

  private static void publish(Channel channel, Flow flow) {
    try {
      channel.confirmSelect();
      for (long n = flow.next; ; ) {
        for (int i = 0; i < 50; i++) {
          send(channel, flow.queue, n++ + PADDING);
        }
        channel.waitForConfirmsOrDie();
        flow.confirmedBelow.set(n);
      }
    } catch (IOException
        | InterruptedException
        | com.rabbitmq.client.ShutdownSignalException killed) {
      // That is how the round ends.
    }
  }

  /** Acks the messages below a number, and holds the rest. */
  private static void ackOnly(int port, Flow flow, long below) throws Exception {
    Channel channel = TestBroker.factory(port).newConnection().createChannel();
    channel.basicQos(500);
    channel.basicConsume(
        flow.queue,
        false,
        (tag, delivery) -> {
          if (number(delivery) < below) {
            flow.maybeAckedBelow.accumulateAndGet(number(delivery) + 1, Math::max);
            channel.basicAck(delivery.getEnvelope().getDeliveryTag(), false);
          }
        },
        tag -> {});
  }

  private void move(int port) throws Exception {
    Channel channel = TestBroker.factory(port).newConnection().createChannel();
    channel.basicQos(50);
    channel.txSelect();
    channel.basicConsume(
        moving.queue,
        false,
        (tag, delivery) -> {
          send(channel, "moved", text(delivery.getBody()));
          channel.basicAck(delivery.getEnvelope().getDeliveryTag(), false);
          channel.txCommit();
          committedBelow.accumulateAndGet(number(delivery) + 1, Math::max);
        },
        tag -> {});
  }

  private void verifyAndEmpty(com.rabbitmq.client.Connection client) throws Exception {
    Channel channel = client.createChannel();
    declare(channel, "moved");
    for (Flow flow : List.of(classic, quorum, stream, moving)) {
      declare(channel, flow.queue, flow.arguments);
    }
    for (Flow flow : List.of(classic, quorum)) {
      List<Long> back = take(client, flow.queue, channel.messageCount(flow.queue), Map.of());
      long first = back.isEmpty() ? flow.maybeAckedBelow.get() : back.get(0);
      assertThat(first)
          .as("the first of " + flow.queue)
          .isBetween(flow.next, Math.max(flow.next, flow.maybeAckedBelow.get()));
      expectRun(flow, back, Math.max(first, flow.next));
    }
    List<Long> moved = take(client, "moved", channel.messageCount("moved"), Map.of());
    assertThat(moving.next + moved.size())
        .as("committed moves")
        .isGreaterThanOrEqualTo(committedBelow.get());
    moved.addAll(take(client, moving.queue, channel.messageCount(moving.queue), Map.of()));
    expectRun(moving, moved, moving.next);
    expectRun(
        stream,
        take(
            client,
            stream.queue,
            channel.messageCount(stream.queue) - stream.next,
            Map.of("x-stream-offset", stream.next)),
        stream.next);
  }

  /** Checks that the numbers have no gap, no repeat, and reach all that was confirmed. */
  private static void expectRun(Flow flow, List<Long> numbers, long first) {
    flow.next = first + numbers.size();
    assertThat(numbers)
        .as(flow.queue)
        .isEqualTo(LongStream.range(first, flow.next).boxed().toList());
    assertThat(flow.next)
        .as("the end of " + flow.queue)
        .isGreaterThanOrEqualTo(flow.confirmedBelow.get());
  }

  private static List<Long> take(
      com.rabbitmq.client.Connection client,
      String queue,
      long count,
      Map<String, Object> arguments)
      throws Exception {
    try (Channel channel = client.createChannel()) {
      channel.basicQos(1_000);
      channel.txSelect(); // So that these acks are synced, and the next round starts from nothing.
      Inbox inbox = consume(channel, queue, arguments);
      List<Long> numbers = new ArrayList<>();
      while (numbers.size() < count) {
        Delivery next = inbox.next();
        assertThat(next.getEnvelope().isRedeliver())
            .as("may have been seen")
            .isEqualTo(arguments.isEmpty());
        numbers.add(number(next));
        if (numbers.size() % 500 == 0 || numbers.size() == count) {
          channel.basicAck(next.getEnvelope().getDeliveryTag(), true);
          channel.txCommit();
        }
      }
      return numbers;
    }
  }

  private static long number(Delivery delivery) {
    return Long.parseLong(text(delivery.getBody()).replace(PADDING, ""));
  }
}
