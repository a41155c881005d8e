package io.leveret.broker.simulation;

import io.leveret.broker.engine.queue.Outcome;
import java.util.ArrayList;
import java.util.List;

/** Publishes and settlements that must take effect all or not at all. */
record Work(List<Publish> publishes, List<Settlement> settlements) {
  record Publish(Letter letter, Kind queue, int incarnation) {
    Copy arrive(long order, long nowMs) {
      return new Copy(letter, queue, order, nowMs, 0, 0, Copy.Place.HOME);
    }

    boolean isDurable() {
      return arrive(0, 0).isDurable();
    }
  }

  record Settlement(Copy.Key key, boolean deadLetter, boolean durable, Outcome outcome) {
    Settlement as(Outcome changed) {
      return new Settlement(key, deadLetter, durable, changed);
    }
  }

  Work() {
    this(new ArrayList<>(), new ArrayList<>());
  }

  Work durablePart() {
    return new Work(
        publishes.stream().filter(Publish::isDurable).toList(),
        settlements.stream().filter(Settlement::durable).toList());
  }

  boolean isDurable() {
    return publishes.stream().anyMatch(Publish::isDurable)
        || settlements.stream().anyMatch(Settlement::durable);
  }

  Work rolledBack() {
    return new Work(
        List.of(), settlements.stream().map(settlement -> settlement.as(Outcome.REQUEUE)).toList());
  }
}
