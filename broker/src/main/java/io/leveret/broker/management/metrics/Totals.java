package io.leveret.broker.management.metrics;

import io.leveret.broker.engine.Engine;
import io.leveret.broker.engine.queue.MessageQueue;
import io.leveret.broker.engine.routing.Exchange;
import io.leveret.broker.engine.stats.QueueStats;
import io.leveret.broker.engine.stats.Tally;
import io.leveret.broker.engine.topology.VirtualHost;
import java.util.Objects;

/** What some vhosts hold and have counted, at one moment. */
public record Totals(
    long ready,
    long unacked,
    long delayed,
    long readyBytes,
    int queues,
    int consumers,
    Tally traffic) {
  public static final Totals NONE = new Totals(0, 0, 0, 0, 0, 0, new Tally());

  public Totals plus(QueueStats queue) {
    return new Totals(
        ready + queue.ready(),
        unacked + queue.unacked(),
        delayed + queue.delayed(),
        readyBytes + queue.readyBytes(),
        queues + 1,
        consumers + queue.consumers(),
        traffic);
  }

  public Totals plus(Totals other) {
    return new Totals(
        ready + other.ready,
        unacked + other.unacked,
        delayed + other.delayed,
        readyBytes + other.readyBytes,
        queues + other.queues,
        consumers + other.consumers,
        traffic.copy().add(other.traffic));
  }

  public static Totals of(Engine engine, VirtualHost vhost) {
    long waiting =
        vhost
            .exchanges()
            .map(Exchange::waitingRoom)
            .filter(Objects::nonNull)
            .mapToLong(room -> room.stats().delayed())
            .sum();
    return vhost
        .queues()
        .map(MessageQueue::stats)
        .reduce(
            new Totals(0, 0, waiting, 0, 0, 0, engine.traffic(vhost)), Totals::plus, Totals::plus);
  }
}
