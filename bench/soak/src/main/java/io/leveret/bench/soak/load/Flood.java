package io.leveret.bench.soak.load;

import io.leveret.bench.soak.judge.Account;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;

/** Publishes until an alarm really comes on, and then consumes until it goes off. */
public final class Flood {
  private static final int PATIENCE_S = 120;

  /** Long enough for the other publishers to run into the alarm too. */
  private static final int ALARM_MS = 2_000;

  private final Route route;
  private final String alarm;
  private final int batch;
  private final boolean hoarded;

  private Flood(Route route, String alarm, int batch, boolean hoarded) {
    this.route = route;
    this.alarm = alarm;
    this.batch = batch;
    this.hoarded = hoarded;
  }

  /** Bodies leave memory, but what a consumer holds unacked leaves a trace there. */
  public static Flood ofMemory() {
    return new Flood(new Route("memory-flood", 0), "low on memory", 2_000, true);
  }

  public static Flood ofDisk() {
    return new Flood(new Route("disk-flood", 512_000), "low on disk", 4, false);
  }

  public Account account() {
    return route.account();
  }

  public void run(Clients clients) throws Exception {
    AtomicBoolean raised = new AtomicBoolean();
    AtomicBoolean blocked = new AtomicBoolean();
    try (Link publisher = new Link(clients.port);
        Link hoarder = new Link(clients.port);
        Link consumer = new Link(clients.port)) {
      route.declare(publisher.channel, Map.of());
      if (hoarded) {
        route.hold(hoarder.channel, 0);
      }
      publisher.connection.addBlockedListener(
          reason -> {
            blocked.set(true);
            raised.compareAndSet(false, reason.equals(alarm));
          },
          () -> blocked.set(false));
      FutureTask<?> publishing = new FutureTask<>(publishUntil(raised, publisher));
      new Thread(publishing, route.queue()).start();
      Patience.await(
          "the broker is " + alarm, PATIENCE_S, () -> raised.get() || publishing.isDone());
      Thread.sleep(ALARM_MS);
      hoarder.vanish();
      route.consume(consumer.channel);
      Patience.await("it is no longer " + alarm, PATIENCE_S, () -> !blocked.get());
      publishing.get();
      Patience.await(
          route.queue() + " is consumed",
          PATIENCE_S,
          () -> account().isSettledBefore(account().sent()));
    }
  }

  private Callable<Boolean> publishUntil(AtomicBoolean raised, Link publisher) {
    return () -> {
      publisher.channel.confirmSelect();
      while (!raised.get()) {
        route.publish(publisher.channel, batch);
      }
      return true;
    };
  }
}
