package io.leveret.bench.soak.load;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.MessageProperties;
import io.leveret.bench.soak.judge.Account;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;

/** The load that never stops: steady routes, consumers that misbehave, and churn. */
public final class Traffic {
  private static final int RECONNECT_MS = 500;
  private static final int BEAT_MS = 200;
  private static final List<String> TYPES = List.of("classic", "quorum", "stream");

  private final Route classic = new Route("classic", 16_000);
  private final Route quorum = new Route("quorum", 2_000);
  private final Route stream = new Route("stream", 4_000);
  private final Route relayed = new Route("", "to-relay", "relayed", new Account("mdb", 2_000));
  private final Route noted = new Route("amq.topic", "news", "noted", new Account("mdb-topic", 99));
  private final Clients clients;
  private volatile boolean publishing = true;
  private volatile long nextOffset;

  public Traffic(Clients clients) throws IOException, TimeoutException {
    this.clients = clients;
    try (Link link = new Link(clients.port)) {
      classic.declare(link.channel, Map.of());
      quorum.declare(link.channel, Map.of("x-queue-type", "quorum"));
      stream.declare(
          link.channel,
          Map.of(
              "x-queue-type", "stream",
              "x-max-length-bytes", 24 << 20,
              "x-stream-max-segment-size-bytes", 4 << 20));
      relayed.declare(link.channel, Map.of());
      noted.declare(link.channel, Map.of());
    }
  }

  public List<Account> accounts() {
    return List.of(
        classic.account(), quorum.account(), stream.account(), relayed.account(), noted.account());
  }

  public void start() {
    startPublisher(classic, 20);
    startPublisher(quorum, 20);
    startPublisher(stream, 20);
    startPublisher(relayed, 10);
    startPublisher(noted, 1);
    for (Route route : List.of(classic, quorum, relayed, noted)) {
      clients.start(route.queue() + " consumer", RECONNECT_MS, link -> consume(link, route));
    }
    for (Route route : List.of(classic, quorum)) {
      clients.start(route.queue() + " dawdler", RECONNECT_MS, link -> dawdle(link, route));
      clients.start(route.queue() + " deserter", 3_000, link -> desert(link, route));
    }
    clients.start("stream reader", RECONNECT_MS, this::readStream);
    clients.start("deaf stream reader", 3_000, this::ignoreStream);
    clients.start("churn", BEAT_MS, Traffic::churn);
  }

  public void stopPublishing() {
    publishing = false;
  }

  private void startPublisher(Route route, int perBeat) {
    clients.start(
        route.key() + " publisher",
        RECONNECT_MS,
        link -> {
          link.channel.confirmSelect();
          while (publishing) {
            route.publish(link.channel, perBeat);
            Thread.sleep(BEAT_MS);
          }
        });
  }

  private static void consume(Link link, Route route) throws Exception {
    route.consume(link.channel);
    stay(link);
  }

  private static void dawdle(Link link, Route route) throws Exception {
    link.channel.basicQos(10);
    link.channel.basicConsume(
        route.queue(),
        (tag, delivery) -> {
          LockSupport.parkNanos(BEAT_MS * 1_000_000L);
          route.ack(link.channel, delivery);
        },
        tag -> {});
    stay(link);
  }

  /** Takes messages, perhaps stops reading, and then vanishes with them. */
  private static void desert(Link link, Route route) throws Exception {
    route.hold(link.channel, 0);
    if (ThreadLocalRandom.current().nextBoolean()) {
      link.stopReading();
    }
    Thread.sleep(ThreadLocalRandom.current().nextInt(8_000));
    link.vanish();
  }

  private void readStream(Link link) throws Exception {
    link.channel.basicQos(100);
    link.channel.basicConsume(
        stream.queue(),
        false,
        Map.of("x-stream-offset", nextOffset),
        (tag, delivery) -> takeFromStream(link.channel, delivery),
        tag -> {});
    stay(link);
  }

  private void takeFromStream(Channel channel, Delivery delivery) throws IOException {
    synchronized (stream) {
      // What a lost connection had fetched is dropped, since the next one asks for it again.
      if (channel.isOpen()) {
        Object offset = delivery.getProperties().getHeaders().get("x-stream-offset");
        nextOffset = 1 + (Long) requireNonNull(offset);
        stream.ack(channel, delivery);
      }
    }
  }

  /** Asks for the whole stream, which is more than its socket holds, and reads none of it. */
  private void ignoreStream(Link link) throws Exception {
    link.channel.basicQos(10_000);
    link.channel.basicConsume(
        stream.queue(), false, Map.of("x-stream-offset", "first"), (tag, any) -> {}, tag -> {});
    link.stopReading();
    Thread.sleep(10_000);
    link.vanish();
  }

  /** Declares, uses and drops things whose names never come again. */
  private static void churn(Link link) throws Exception {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    Channel channel = link.channel;
    String name = "churn-" + UUID.randomUUID();
    String own = channel.queueDeclare().getQueue();
    channel.exchangeDeclare(name, "topic", false, true, null);
    channel.queueBind(own, name, name + ".#");
    String type = TYPES.get(random.nextInt(TYPES.size()));
    channel.queueDeclare(name, true, false, false, Map.of("x-queue-type", type));
    channel.queueBind(name, name, "*");
    channel.basicQos(1);
    channel.basicConsume(own, (tag, delivery) -> {}, tag -> {});
    String consumer = channel.basicConsume(name, (tag, delivery) -> {}, tag -> {});
    Channel sender = link.connection.createChannel();
    sender.txSelect();
    for (int i = 0; i < 4; i++) {
      sender.basicPublish(name, name, MessageProperties.PERSISTENT_BASIC, new byte[500]);
      if (i == 2) {
        sender.txCommit(); // The last one stays in an open transaction.
      }
    }
    channel.basicCancel(consumer);
    channel.queueDelete(name);
    if (random.nextBoolean()) {
      link.vanish();
    }
  }

  private static void stay(Link link) throws InterruptedException {
    while (true) {
      link.check();
      Thread.sleep(BEAT_MS);
    }
  }
}
