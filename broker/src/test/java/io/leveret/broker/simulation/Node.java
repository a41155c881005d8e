package io.leveret.broker.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.broker.access.Grant;
import io.leveret.broker.engine.Engine;
import io.leveret.broker.engine.EngineOptions;
import io.leveret.broker.engine.queue.QueueType;
import io.leveret.broker.message.Address;
import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import io.leveret.broker.session.Connection;
import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.session.Session;
import io.leveret.broker.session.Subscription;
import io.leveret.broker.session.SubscriptionListener;
import io.leveret.broker.session.SubscriptionSpec;
import io.leveret.broker.store.Journal;
import io.leveret.broker.store.JournalOptions;
import io.leveret.broker.store.disk.Disk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/** One run of the real engine and journal, on the caller's thread. */
public final class Node {
  public static final long START_MS = 1_700_000_000_000L;

  private static final Random SALTS = new Random(0);
  private static final int MAX_TURNS = 100_000;
  private static final SubscriptionListener DEAF =
      new SubscriptionListener() {
        @Override
        public void ready() {}

        @Override
        public void cancelled() {}
      };

  /** The sizes that decide how soon it compacts, pages and raises the disk alarm. */
  public record Sizes(int segmentBytes, long indexBytes, long memoryBytes, long minFreeBytes) {
    public static final Sizes SMALL = new Sizes(4096, 4096, 1 << 20, 0);
  }

  public final Journal journal;
  public final Engine engine;
  public final ManualTimers timers;
  public final Connection connection;
  public final Session session;

  public Node(Disk disk, Sizes sizes, long nowMs, Random random) throws IOException {
    timers = new ManualTimers(nowMs);
    journal =
        new Journal(
            disk,
            new JournalOptions(sizes.segmentBytes, sizes.indexBytes, sizes.minFreeBytes, random));
    engine =
        new Engine(
            journal,
            timers,
            new EngineOptions(
                sizes.memoryBytes,
                1 << 20,
                128 << 10,
                1000,
                100,
                Long.MAX_VALUE,
                QueueType.CLASSIC));
    journal.begin();
    connection = engine.connect(Engine.DEFAULT_VHOST, Grant.ALL);
    session = connection.openSession();
  }

  public static Node start(Disk disk) throws IOException {
    return start(disk, Sizes.SMALL);
  }

  public static Node start(Disk disk, Sizes sizes) throws IOException {
    return new Node(disk, sizes, START_MS, SALTS);
  }

  public static Message persistent(String queue, String body) {
    return new Message(
        Address.of("", queue),
        MessageProperties.builder().persistent(true).build(),
        body.getBytes(UTF_8));
  }

  public void declare(String... queues) {
    for (String queue : queues) {
      await(session.declareQueue(QueueSpec.durable(queue)));
    }
  }

  /** Publishes persistent messages, and waits for each one's confirm. */
  public void send(String queue, String... bodies) {
    for (String body : bodies) {
      await(session.send(persistent(queue, body), false, 0));
    }
  }

  /** Takes one delivery, and leaves it unsettled. */
  public Delivery get(String queue) {
    Subscription subscription = subscribe(SubscriptionSpec.of(queue, SubscriptionSpec.Mode.GET));
    Delivery delivery = next(subscription);
    subscription.cancel();
    return delivery;
  }

  /** Returns all that a stream has, from its first message. */
  public List<Delivery> read(String stream) {
    List<Delivery> deliveries = new ArrayList<>();
    Subscription subscription =
        subscribe(SubscriptionSpec.of(stream, SubscriptionSpec.Mode.BROWSE));
    for (Delivery next; (next = next(subscription)) != null; ) {
      deliveries.add(next);
    }
    subscription.cancel();
    return deliveries;
  }

  public static long offsetOf(Delivery delivery) {
    return (Long) delivery.message().properties().headers().get("x-stream-offset");
  }

  public List<String> drainBodies(String queue) {
    return drain(queue).stream()
        .map(delivery -> new String(delivery.message().body(), UTF_8))
        .toList();
  }

  /** Works until only the passing of time could bring more work. */
  public void settle() {
    for (int turns = 0; turn(); turns++) {
      if (turns > MAX_TURNS) {
        throw new AssertionError("the broker never comes to rest");
      }
    }
  }

  /** Does what the broker does when no client has called for a while. */
  public void idle() {
    settle();
    journal.step(true);
    settle();
  }

  public <T> T await(CompletableFuture<T> future) {
    settle();
    if (!future.isDone()) {
      throw new AssertionError("a future never completes");
    }
    return future.join();
  }

  public Subscription subscribe(SubscriptionSpec spec) {
    return session.subscribe(spec, DEAF);
  }

  /** Returns the next delivery, or null if there is none or the store has stopped. */
  public Delivery next(Subscription subscription) {
    for (int turns = 0; turns < MAX_TURNS; turns++) {
      Delivery delivery = subscription.poll();
      if (delivery != null || journal.isStopped() || subscription.isDrained()) {
        return delivery;
      }
      turn();
    }
    throw new AssertionError(
        "a subscription waits for ever, with a backlog of " + subscription.backlog());
  }

  /** Takes and acks all that a queue has ready. */
  public List<Delivery> drain(String queue) {
    List<Delivery> deliveries = new ArrayList<>();
    Subscription subscription = subscribe(SubscriptionSpec.of(queue, SubscriptionSpec.Mode.PUSH));
    for (Delivery next; (next = next(subscription)) != null; ) {
      deliveries.add(next);
      session.ack(next.tag(), false);
      session.flush();
    }
    subscription.cancel();
    return deliveries;
  }

  /** Stops as the broker does, whatever its clients still hold. */
  public void stop() {
    engine.close();
    engine.stopQueues();
    journal.close();
  }

  private boolean turn() {
    return timers.runNext() || journal.step(false);
  }
}
