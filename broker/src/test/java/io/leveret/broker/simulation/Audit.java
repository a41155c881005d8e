package io.leveret.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.leveret.broker.message.Address;
import io.leveret.broker.session.BranchId;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.session.ReplyCode;
import io.leveret.broker.session.RetryPolicy;
import io.leveret.broker.session.Transaction;
import io.leveret.broker.simulation.Copy.Place;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/**
 * Everything that a recovered broker holds, found by emptying it. It is given a copy of the disk.
 */
final class Audit {
  private static final Letter PROBE = new Letter(-1, 0, false, 0, 0, 0, -1);

  private record Found(Delivery delivery, boolean dead, boolean onTime) {}

  private final long nowMs;
  private final Map<Kind, Integer> queues = new EnumMap<>(Kind.class);
  private final Set<Kind> bound = EnumSet.noneOf(Kind.class);
  private final Map<BranchId, Boolean> commits = new LinkedHashMap<>();
  private final Map<Copy.Key, Found> found = new LinkedHashMap<>();

  private final Set<Integer> window = new HashSet<>();
  private long trimmedFromStream;

  Audit(Node node, Random random) {
    nowMs = node.timers.nowMs();
    Client.declareFixtures(node);
    for (Kind kind : Kind.values()) {
      try {
        QueueSpec spec = node.await(node.session.inspectQueue(kind.name())).spec();
        queues.put(kind, (Integer) spec.arguments().get(Kind.INCARNATION));
      } catch (BrokerException e) {
        assertThat(e.code()).isEqualTo(ReplyCode.NOT_FOUND);
      }
    }
    Map<BranchId, Transaction> prepared = node.await(node.connection.prepared());
    for (BranchId id :
        prepared.keySet().stream().sorted(Comparator.comparingInt(BranchId::formatId)).toList()) {
      commits.put(id, random.nextBoolean());
      node.await(commits.get(id) ? prepared.get(id).commit() : prepared.get(id).rollback());
    }
    queues.keySet().stream()
        .filter(kind -> kind != Kind.STREAM)
        .forEach(kind -> drain(node, kind.name(), true));
    node.timers.advance(2 * Letter.MAX_DELAY_MS);
    node.settle();
    node.await(node.session.send(PROBE.to(Address.of(Kind.FANOUT, "")), false, 0));
    queues.keySet().forEach(kind -> drain(node, kind.name(), false));
    if (queues.containsKey(Kind.UNIQUE)) {
      probeWindow(node);
    }
    node.settle();
    node.await(node.session.declareQueue(QueueSpec.durable(RetryPolicy.PARKING_QUEUE)));
    Kind.GRAVEYARDS.forEach(queue -> drain(node, queue, false));
    node.settle();
    assertThat(node.engine.memoryUsed()).as("memory once all is consumed").isZero();
  }

  /** Returns why the broker cannot have been in a state, or null if it can. */
  String objectionTo(State candidate) {
    State state = candidate.durablePart();
    if (!state.queues.equals(queues)
        || !state.bound.equals(bound)
        || !state.branches.keySet().equals(commits.keySet())) {
      return "expected queues, bindings and branches %s, but found %s"
          .formatted(
              List.of(state.queues, state.bound, state.branches.keySet()),
              List.of(queues, bound, commits.keySet()));
    }
    commits.forEach(
        (id, commit) ->
            state.apply(
                commit ? state.branches.get(id) : state.branches.get(id).rolledBack(), nowMs));
    if (!window.equals(Set.copyOf(state.window))) {
      return "expected the tokens " + state.window + ", but found " + window;
    }
    List<Copy> trimmed =
        state.copies.values().stream()
            .filter(copy -> copy.home() == Kind.STREAM && !found.containsKey(copy.key()))
            .toList();
    if (trimmed.size() != trimmedFromStream) {
      return "the stream starts at " + trimmedFromStream + ", but lacks " + trimmed.size();
    }
    for (Copy.Key key : found.keySet()) {
      if (!state.copies.containsKey(key)) {
        return key + " should not be there";
      }
    }
    for (Copy copy : state.copies.values()) {
      String objection = objectionTo(copy, found.get(copy.key()));
      if (objection != null) {
        return copy + " " + objection;
      }
    }
    return objectionToOrder(state, trimmed);
  }

  /** Settles what the model had to leave open. */
  State narrow(State state) {
    for (Copy copy : List.copyOf(state.copies.values())) {
      Found where = found.get(copy.key());
      if (copy.place() == Place.EXHAUSTED || copy.place() == Place.DEAD_OR_GONE) {
        // An expired one may still be at home, and have died only in the audit.
        Place dead =
            copy.place() == Place.EXHAUSTED && copy.home().deadLetters() ? Place.DYING : Place.DEAD;
        state.copies.compute(
            copy.key(),
            (key, same) -> where == null ? null : copy.at(where.dead ? dead : Place.HOME));
      }
    }
    return state;
  }

  private String objectionTo(Copy copy, Found where) {
    if (where == null) {
      return copy.home() == Kind.STREAM || copy.mayBeGone(nowMs) ? null : "is lost";
    } else if (!Arrays.equals(where.delivery.message().body(), copy.letter().body())) {
      return "has another body";
    } else if (where.dead) {
      return copy.mayBeDead(copy.retryAtMs() > nowMs ? Long.MAX_VALUE : nowMs)
          ? null
          : "died for no reason";
    } else if (!(copy.place() == Place.EXHAUSTED ? copy.restarted().at(Place.HOME) : copy)
        .mayBeDelivered(where.onTime ? nowMs : nowMs + 2 * Letter.MAX_DELAY_MS)) {
      return "should not have been delivered";
    }
    return where.delivery.failedAttempts() == copy.attempts()
        ? null
        : "has " + where.delivery.failedAttempts() + " attempts";
  }

  private String objectionToOrder(State state, List<Copy> trimmed) {
    Map<Kind, Copy> last = new EnumMap<>(Kind.class);
    trimmed.stream()
        .filter(copy -> copy.letter().notBeforeMs() == 0)
        .forEach(copy -> last.put(Kind.STREAM, copy));
    for (Map.Entry<Copy.Key, Found> next : found.entrySet()) {
      Copy copy = state.copies.get(next.getKey());
      if (!next.getValue().dead && copy.letter().notBeforeMs() == 0 && copy.retryAtMs() == 0) {
        Copy before = last.put(copy.home(), copy);
        if (before != null && copy.precedes(before)) {
          return copy + " came after " + before;
        }
      }
    }
    return null;
  }

  /** The tokens that it remembers are those that do not get through. */
  private void probeWindow(Node node) {
    for (int token = 0; token < Letter.TOKENS; token++) {
      window.add(token);
      node.session.publish(
          new Letter(token, 0, true, 0, 0, 0, token).to(Address.of("", Kind.UNIQUE.name())), false);
    }
    node.session.flush();
    node.drain(Kind.UNIQUE.name())
        .forEach(delivery -> window.remove(Letter.idOf(delivery.message())));
  }

  private List<Delivery> readStream(Node node) {
    List<Delivery> deliveries = node.read(Kind.STREAM.name());
    trimmedFromStream = deliveries.isEmpty() ? 0 : Node.offsetOf(deliveries.get(0));
    for (int i = 0; i < deliveries.size(); i++) {
      assertThat(Node.offsetOf(deliveries.get(i))).isEqualTo(trimmedFromStream + i);
    }
    return deliveries;
  }

  private void drain(Node node, String queue, boolean onTime) {
    List<Delivery> deliveries =
        queue.equals(Kind.STREAM.name()) ? readStream(node) : node.drain(queue);
    for (Delivery delivery : deliveries) {
      if (Letter.idOf(delivery.message()) == PROBE.id()) {
        bound.add(Kind.valueOf(queue));
      } else {
        Copy.Key key = Copy.Key.of(queue, delivery.message());
        if (found.put(key, new Found(delivery, Kind.GRAVEYARDS.contains(queue), onTime)) != null) {
          throw new AssertionError(key + " is there twice");
        }
      }
    }
  }
}
