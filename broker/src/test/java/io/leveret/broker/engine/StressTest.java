package io.leveret.broker.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.leveret.broker.access.Grant;
import io.leveret.broker.engine.queue.QueueType;
import io.leveret.broker.message.Address;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import io.leveret.broker.session.Binding;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.session.ReplyCode;
import io.leveret.broker.session.Subscription;
import io.leveret.broker.session.SubscriptionListener;
import io.leveret.broker.session.SubscriptionSpec;
import io.leveret.broker.session.SubscriptionSpec.Mode;
import io.leveret.broker.session.Transaction;
import io.leveret.broker.store.Journal;
import io.leveret.broker.store.JournalOptions;
import io.leveret.broker.store.disk.LocalDisk;
import io.leveret.broker.testing.Local;
import io.leveret.broker.util.SystemTimers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Real threads on one engine with a tiny budget. Consumers wait for their signals without a time
 * limit, so a lost wake-up leaves messages unaccounted for.
 */
class StressTest {
  private static final int PUBLISHERS = 3;
  private static final int ROUNDS = Integer.getInteger("stress.rounds", 150);
  private static final QueueSpec DOOMED = QueueSpec.durable("doomed");

  private final Set<String> sent = ConcurrentHashMap.newKeySet();
  private final Map<String, Set<String>> acked = new ConcurrentHashMap<>();
  private final AtomicInteger fannedOut = new AtomicInteger();
  private final AtomicLong purged = new AtomicLong();
  private final AtomicInteger publishing = new AtomicInteger(PUBLISHERS);
  private final Set<Semaphore> sleepers = ConcurrentHashMap.newKeySet();
  private volatile boolean over;
  private Engine engine;

  @Test
  void everyMessageIsAccountedForAndTheBudgetReturnsToZero(@TempDir Path folder) throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try (LocalDisk disk = LocalDisk.open(folder);
        Journal journal =
            new Journal(disk, new JournalOptions(1 << 20, 1 << 20, 0, new Random(1)));
        SystemTimers timers = new SystemTimers()) {
      engine =
          new Engine(
              journal,
              timers,
              new EngineOptions(
                  256 << 10, 1 << 20, 128 << 10, 400, 200, 60_000, QueueType.CLASSIC));
      journal.start();
      Local local = declareQueues();
      List<Future<Void>> clients = clients().stream().map(threads::submit).toList();

      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(
              () -> {
                for (Future<Void> client : clients) {
                  if (client.isDone()) {
                    client.get();
                  }
                }
                assertThat(publishing).hasValue(0);
                assertThat(acked("work").size() + acked("dead").size()).isEqualTo(sent.size());
                assertThat(acked("purged").size() + purged.get()).isEqualTo(fannedOut.get());
                assertThat(acked("stream").size()).isEqualTo(fannedOut.get());
              });
      over = true;
      sleepers.forEach(Semaphore::release);
      for (Future<Void> client : clients) {
        client.get();
      }

      acked("work").addAll(acked("dead"));
      assertThat(acked("work").equals(sent)).as("each was acked or dead-lettered").isTrue();
      assertThat(acked.values()).allMatch(sent::containsAll, "nothing rolled back arrived");
      local.session.deleteQueue(DOOMED.name(), false, false).join();
      await().untilAsserted(() -> assertThat(engine.memoryUsed()).isZero());
      await().until(() -> local.connection.alarm() == null);
    } finally {
      threads.shutdownNow();
    }
  }

  private Local declareQueues() {
    Local local = connect().declare(QueueSpec.durable("dead"));
    join(
        local,
        QueueSpec.durable("work")
            .withArgument("x-max-priority", 2)
            .withArgument("x-max-length", 500)
            .withArgument("x-delayed-retry-min", 1)
            .withArgument("x-dead-letter-exchange", "")
            .withArgument("x-dead-letter-routing-key", "dead"));
    join(local, new QueueSpec("purged", false, false, false, FieldTable.EMPTY));
    join(local, QueueSpec.durable("stream").withArgument("x-queue-type", "stream"));
    join(local, DOOMED);
    return local;
  }

  private List<Callable<Void>> clients() {
    List<Callable<Void>> clients = new ArrayList<>();
    for (int i = 0; i < PUBLISHERS; i++) {
      int publisher = i;
      clients.add(() -> publish(publisher));
    }
    for (String queue : List.of("work", "dead", "purged", DOOMED.name())) {
      clients.add(() -> consume(SubscriptionSpec.of(queue, Mode.PUSH)));
      clients.add(() -> consume(SubscriptionSpec.of(queue, Mode.PULL)));
    }
    SubscriptionSpec work = SubscriptionSpec.of("work", Mode.PULL);
    clients.add(() -> consume(work.withArgument(SubscriptionSpec.SELECTOR, "JMSPriority = 1")));
    clients.add(() -> consume(work.withArgument(SubscriptionSpec.GROUPS, true)));
    clients.add(
        () ->
            consume(
                SubscriptionSpec.of("stream", Mode.PULL).withArgument("x-stream-offset", "first")));
    clients.add(this::disturb);
    return clients;
  }

  private Void publish(int publisher) {
    Random random = new Random(publisher);
    Local local = connect();
    for (int round = 0; round < ROUNDS; round++) {
      local.connection.mayPublish().join();
      Transaction transaction = random.nextInt(3) == 0 ? local.begin() : null;
      boolean commits = transaction == null || random.nextInt(4) > 0;
      for (int n = random.nextInt(40); n >= 0; n--) {
        String id = publisher + "/" + round + "/" + n;
        // A purge does not count the delayed messages that it drops, so those skip the fanout.
        boolean delayed = random.nextInt(20) == 0;
        if (commits) {
          sent.add(id);
          fannedOut.addAndGet(delayed ? 0 : 1);
        }
        local.session.publish(
            message(Address.of(delayed ? "" : "amq.fanout", "work"), id, random),
            false,
            delayed ? System.currentTimeMillis() + 20 : 0);
      }
      local.session.flush();
      if (transaction != null) {
        (commits ? transaction.commit() : transaction.rollback()).join();
        local.session.enlist(null);
      }
    }
    publishing.decrementAndGet();
    return null;
  }

  private static Message message(Address address, String id, Random random) {
    MessageProperties properties =
        MessageProperties.builder()
            .messageId(id)
            .persistent(random.nextBoolean())
            .priority(random.nextInt(3))
            .headers(FieldTable.EMPTY.with("JMSXGroupID", "g" + random.nextInt(50)))
            .build();
    return new Message(address, properties, id.repeat(random.nextInt(60)).getBytes(UTF_8));
  }

  /** Now and then it drops its connection with deliveries unsettled, unless it reads a stream. */
  private Void consume(SubscriptionSpec spec) throws InterruptedException {
    Random random = new Random(spec.toString().hashCode());
    while (!over) {
      Local local = connect();
      Signals signals = new Signals();
      sleepers.add(signals.permits);
      try {
        Subscription subscription = local.session.subscribe(spec, signals);
        while (!over && !signals.cancelled) {
          Delivery delivery = subscription.poll();
          if (delivery == null) {
            signals.permits.acquire();
          } else if (random.nextInt(300) == 0 && !spec.queue().equals("stream")) {
            break;
          } else {
            settle(local, spec.queue(), delivery, random);
          }
        }
      } catch (BrokerException e) {
        assertThat(e.code()).isEqualTo(ReplyCode.NOT_FOUND);
        Thread.sleep(1);
      } finally {
        local.connection.close();
      }
    }
    return null;
  }

  private void settle(Local local, String queue, Delivery delivery, Random random) {
    Transaction transaction = random.nextInt(50) == 0 ? local.begin() : null;
    int choice = random.nextInt(10);
    boolean rollsBack = transaction != null && random.nextBoolean();
    if (choice == 0 || (choice == 1 && queue.equals("work"))) {
      local.session.nack(delivery.tag(), false, choice == 0);
    } else {
      local.session.ack(delivery.tag(), false);
      String id = delivery.message().properties().messageId();
      assertThat(rollsBack || acked(queue).add(id)).as("%s is new in %s", id, queue).isTrue();
    }
    local.session.flush();
    if (transaction != null) {
      (rollsBack ? transaction.rollback() : transaction.commit()).join();
      local.session.enlist(null);
    }
  }

  private Void disturb() throws InterruptedException {
    Local local = connect();
    while (publishing.get() > 0) {
      purged.addAndGet(local.session.purgeQueue("purged").join());
      local.session.deleteQueue(DOOMED.name(), false, false).join();
      join(local, DOOMED);
      Thread.sleep(10);
    }
    return null;
  }

  private static void join(Local local, QueueSpec queue) {
    local.declare(queue);
    local.session.bind(new Binding("amq.fanout", queue.name(), false, "", FieldTable.EMPTY)).join();
  }

  private Local connect() {
    return new Local(engine.connect(Engine.DEFAULT_VHOST, Grant.ALL));
  }

  private Set<String> acked(String queue) {
    return acked.computeIfAbsent(queue, name -> ConcurrentHashMap.newKeySet());
  }

  private static final class Signals implements SubscriptionListener {
    final Semaphore permits = new Semaphore(0);
    volatile boolean cancelled;

    @Override
    public void ready() {
      permits.release();
    }

    @Override
    public void cancelled() {
      cancelled = true;
      permits.release();
    }
  }
}
