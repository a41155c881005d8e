package io.leveret.broker.simulation;

import io.leveret.broker.engine.queue.Outcome;
import io.leveret.broker.session.BranchId;
import io.leveret.broker.simulation.Copy.Place;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** What a correct broker holds at one moment. */
final class State {
  /** The incarnation of each queue that exists. */
  final Map<Kind, Integer> queues = new EnumMap<>(Kind.class);

  final Set<Kind> bound = EnumSet.noneOf(Kind.class);
  final Map<Copy.Key, Copy> copies = new LinkedHashMap<>();
  final Map<BranchId, Work> branches = new LinkedHashMap<>();

  /** The last tokens that the queue which drops duplicates has seen. */
  final Deque<Integer> window = new ArrayDeque<>();

  private long arrivals;

  /** Returns a new state with all of this one that outlives the process. */
  State durablePart() {
    State kept = new State();
    kept.arrivals = arrivals;
    kept.window.addAll(window);
    kept.queues.putAll(queues);
    kept.queues.remove(Kind.TRANSIENT);
    kept.bound.addAll(bound);
    kept.bound.remove(Kind.TRANSIENT);
    copies.values().stream()
        .filter(Copy::isDurable)
        .forEach(copy -> kept.copies.put(copy.key(), copy.restarted()));
    branches.forEach((id, work) -> kept.branches.put(id, work.durablePart()));
    return kept;
  }

  void apply(Work work, long nowMs) {
    for (Work.Publish publish : work.publishes()) {
      if (Objects.equals(queues.get(publish.queue()), publish.incarnation())
          && !isDuplicate(publish)) {
        Copy copy = publish.arrive(arrivals++, nowMs);
        copies.put(copy.key(), copy);
      }
    }
    while (window.size() > Kind.WINDOW) {
      window.remove();
    }
    for (Work.Settlement settlement : work.settlements()) {
      copies.computeIfPresent(
          settlement.key(), (key, copy) -> settled(copy, settlement.outcome(), nowMs));
    }
  }

  void delete(Kind queue, long nowMs) {
    queues.remove(queue);
    bound.remove(queue);
    remove(queue, Set.of(), nowMs);
    if (queue == Kind.UNIQUE) {
      window.clear();
    }
  }

  /** Returns how many messages wait for a consumer to take them away. */
  int backlog() {
    return (int) copies.keySet().stream().filter(key -> key.home() != Kind.STREAM).count();
  }

  void remove(Kind queue, Set<Copy.Key> spared, long nowMs) {
    for (Copy copy : List.copyOf(copies.values())) {
      if (copy.home() == queue && copy.place() != Place.DEAD && !spared.contains(copy.key())) {
        copies.compute(
            copy.key(), (key, same) -> copy.mayBeDead(nowMs) ? copy.at(Place.DEAD_OR_GONE) : null);
      }
    }
  }

  private boolean isDuplicate(Work.Publish publish) {
    int token = publish.letter().token();
    return publish.queue() == Kind.UNIQUE
        && token >= 0
        && (window.contains(token) || !window.add(token));
  }

  private static Copy settled(Copy copy, Outcome outcome, long nowMs) {
    if (outcome != Outcome.ACK && copy.place() != Place.HOME) {
      return copy;
    }
    return switch (outcome) {
      case ACK -> null;
      case REQUEUE -> copy.failed(nowMs);
      case REJECT -> copy.home().deadLetters() ? copy.at(Place.DYING) : null;
      case RELEASE -> copy;
    };
  }
}
