package io.leveret.broker.management.metrics;

import io.leveret.broker.engine.Engine;
import io.leveret.broker.engine.stats.QueueStats;
import io.leveret.broker.engine.stats.Tally;
import io.leveret.broker.engine.topology.VirtualHost;
import io.leveret.broker.util.Timers;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Looks at the counters every two seconds, to give rates and ten minutes of history. While nothing
 * happens and nobody asks, it reads the sessions' sums alone, and visits no queue.
 */
public final class Sampler implements AutoCloseable {
  private static final long PERIOD_MS = 2_000;
  private static final int HISTORY = 300;

  /** One vhost's totals at one time. */
  public record Sample(long timeMs, Totals totals) {}

  /** How much a thing's counts, and a queue's messages, grew over the last period. */
  public record Growth(Tally before, Tally after, long ready, long unacked, double seconds) {
    public static final Growth NONE = new Growth(new Tally(), new Tally(), 0, 0, 1);

    public double perSecond(long amount) {
      return Math.round(10 * amount / seconds) / 10.0;
    }
  }

  private record Reading(Tally tally, long ready, long unacked) {
    static final Reading ZERO = new Reading(new Tally(), 0, 0);
  }

  private final Engine engine;
  private final Timers timers;
  private final Map<VirtualHost, Deque<Sample>> history = new HashMap<>();
  private volatile Map<Object, Growth> growths = Map.of();
  private volatile boolean asked;
  private volatile boolean closed;

  // One round at a time uses these.
  private Map<Object, Reading> readings = Map.of();
  private Map<VirtualHost, Totals> totals = Map.of();
  private long lastMs;
  private long lastPulse = -1;

  public Sampler(Engine engine, Timers timers) {
    this.engine = engine;
    this.timers = timers;
    this.lastMs = timers.nowMs();
    timers.schedule(this::round, PERIOD_MS);
  }

  /** Takes a vhost, a queue, an exchange or a session. */
  public Growth growth(Object thing) {
    if (!asked) {
      asked = true;
    }
    return growths.getOrDefault(thing, Growth.NONE);
  }

  /** Returns the sums over some vhosts, oldest first. */
  public synchronized List<Sample> history(List<VirtualHost> vhosts) {
    asked = true;
    SortedMap<Long, Totals> sums = new TreeMap<>();
    vhosts.forEach(
        vhost ->
            history
                .getOrDefault(vhost, new ArrayDeque<>())
                .forEach(sample -> sums.merge(sample.timeMs, sample.totals, Totals::plus)));
    return sums.entrySet().stream().map(sum -> new Sample(sum.getKey(), sum.getValue())).toList();
  }

  private void round() {
    try {
      long nowMs = timers.nowMs();
      long pulse =
          engine.memoryUsed()
              + engine.vhosts().values().stream()
                  .mapToLong(vhost -> engine.traffic(vhost).events() + vhost.version())
                  .sum();
      if (pulse != lastPulse || asked) {
        asked = false;
        read(Math.max(1, nowMs - lastMs) / 1e3);
      } else {
        growths = Map.of();
      }
      remember(nowMs);
      lastPulse = pulse;
      lastMs = nowMs;
    } finally {
      if (!closed) {
        timers.schedule(this::round, PERIOD_MS);
      }
    }
  }

  private void read(double seconds) {
    Map<Object, Reading> now = new HashMap<>();
    Map<VirtualHost, Totals> sums = new HashMap<>();
    for (VirtualHost vhost : engine.vhosts().values()) {
      Totals sum = Totals.of(engine, vhost);
      sums.put(vhost, sum);
      now.put(vhost, new Reading(sum.traffic(), sum.ready(), sum.unacked()));
      vhost
          .queues()
          .forEach(
              queue -> {
                QueueStats stats = queue.stats();
                note(now, queue, new Reading(stats.tally(), stats.ready(), stats.unacked()));
              });
      vhost
          .exchanges()
          .forEach(exchange -> note(now, exchange, new Reading(exchange.tally(), 0, 0)));
    }
    engine
        .connections()
        .forEach(
            connection ->
                connection
                    .sessions()
                    .forEach(
                        session -> note(now, session, new Reading(session.tally().copy(), 0, 0))));
    Map<Object, Growth> grown = new HashMap<>();
    now.forEach(
        (thing, after) -> {
          // What a queue held when the broker started did not arrive in this period.
          Reading before =
              readings.getOrDefault(
                  thing,
                  lastPulse < 0
                      ? new Reading(new Tally(), after.ready, after.unacked)
                      : Reading.ZERO);
          if (after.tally.events() != before.tally.events()
              || after.ready != before.ready
              || after.unacked != before.unacked) {
            grown.put(
                thing,
                new Growth(
                    before.tally,
                    after.tally,
                    after.ready - before.ready,
                    after.unacked - before.unacked,
                    seconds));
          }
        });
    readings = now;
    totals = sums;
    growths = grown;
  }

  private static void note(Map<Object, Reading> readings, Object thing, Reading reading) {
    if (reading.ready > 0 || reading.unacked > 0 || reading.tally.events() > 0) {
      readings.put(thing, reading);
    }
  }

  private synchronized void remember(long nowMs) {
    history.keySet().retainAll(totals.keySet());
    totals.forEach(
        (vhost, sum) -> {
          Deque<Sample> samples = history.computeIfAbsent(vhost, first -> new ArrayDeque<>());
          samples.add(new Sample(nowMs, sum));
          if (samples.size() > HISTORY) {
            samples.remove();
          }
        });
  }

  @Override
  public void close() {
    closed = true;
  }
}
