package io.leveret.broker.simulation;

import io.leveret.broker.engine.queue.Outcome;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.Subscription;
import io.leveret.broker.session.SubscriptionSpec;
import io.leveret.broker.simulation.Copy.Place;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** Takes deliveries, and checks each against the model. It lasts across restarts. */
final class Receiver {
  private static final int FEW_RETRIES = 8;

  /** A delivery that the session has yet to settle. */
  record Unsettled(long tag, Work.Settlement settlement) {}

  final List<Unsettled> unsettled = new ArrayList<>();

  /** What is with the session or a transaction, so that no queue may deliver it. */
  final Set<Copy.Key> held = new HashSet<>();

  /** The transactions that wait for their sync. */
  final List<Work> committing = new ArrayList<>();

  private final Model model;
  private final Random random;

  /** Whether each copy that was ever delivered was a dead letter then. */
  private final Map<Copy.Key, Boolean> seen = new HashMap<>();

  /** The id that was read at each offset of each incarnation of the stream. */
  private final Map<List<Long>, Integer> streamed = new HashMap<>();

  private int firstIdSinceCrash;

  Receiver(Model model, Random random) {
    this.model = model;
    this.random = random;
  }

  void crashed(int nextId) {
    firstIdSinceCrash = nextId;
  }

  void restarted() {
    unsettled.clear();
    committing.clear();
    held.clear();
    model
        .now()
        .branches
        .values()
        .forEach(work -> work.settlements().forEach(settlement -> held.add(settlement.key())));
  }

  void receive(Node node, String queue) {
    long nowMs = node.timers.nowMs();
    boolean graveyard = Kind.GRAVEYARDS.contains(queue);
    int colour = random.nextInt(4) == 0 ? random.nextInt(Letter.COLOURS) : -1;
    List<Copy> due = new ArrayList<>();
    for (Copy copy : committing.isEmpty() ? model.now().copies.values() : List.<Copy>of()) {
      if (copy.home().name().equals(queue)
          && copy.mayBeDelivered(nowMs)
          && copy.letter().notBeforeMs() == 0
          && !held.contains(copy.key())
          && (colour < 0 || copy.letter().colour() == colour)) {
        due.add(copy);
      }
    }
    // A transaction's end dispatches as of the time when it began, which may be before an expiry.
    boolean mayBeLate = !committing.isEmpty();
    SubscriptionSpec spec = spec(queue, colour);
    Subscription subscription = node.subscribe(spec);
    for (int wanted = 1 + random.nextInt(8); wanted > 0; wanted--) {
      Delivery delivery = node.next(subscription);
      if (delivery == null) {
        // A queue pauses while many of its messages wait for a retry.
        boolean paused =
            model.now().copies.values().stream()
                    .filter(copy -> copy.home().name().equals(queue) && copy.retryAtMs() > nowMs)
                    .count()
                > FEW_RETRIES;
        require(
            due.isEmpty() || paused || node.journal.isStopped(), "are ready, but do not come", due);
        break;
      }
      Copy.Key key = Copy.Key.of(queue, delivery.message());
      Copy copy = model.now().copies.get(key);
      require(copy != null, "should not be there", key);
      require(colour < 0 || copy.letter().colour() == colour, "does not match the selector", copy);
      require(
          graveyard
              ? copy.mayBeDead(nowMs)
              : copy.mayBeDelivered(nowMs) || (mayBeLate && copy.isExpired(nowMs)),
          "should not be delivered at " + nowMs,
          copy);
      check(copy, delivery, graveyard);
      due.remove(copy);
      require(due.stream().noneMatch(other -> other.precedes(copy)), "is out of order", copy);
      Work.Settlement ack = new Work.Settlement(key, graveyard, copy.isDurable(), Outcome.ACK);
      if (graveyard) {
        model.step(state -> state.copies.put(key, copy.at(Place.DEAD)));
      }
      if (spec.noAck()) {
        model.step(state -> state.apply(new Work(List.of(), List.of(ack)), nowMs));
      } else {
        held.add(key);
        unsettled.add(new Unsettled(delivery.tag(), ack));
      }
    }
    subscription.cancel();
  }

  /** Whatever a reader has seen at an offset stays there, through any crash. */
  void readStream(Node node) {
    long incarnation = model.now().queues.get(Kind.STREAM);
    for (Delivery delivery : node.read(Kind.STREAM.name())) {
      Copy.Key key = Copy.Key.of(Kind.STREAM.name(), delivery.message());
      Copy copy = model.now().copies.get(key);
      require(copy != null && copy.mayBeDelivered(node.timers.nowMs()), "should not be there", key);
      Integer before = streamed.put(List.of(incarnation, Node.offsetOf(delivery)), key.id());
      require(before == null || before == key.id(), "has the offset of " + before, key);
    }
  }

  private SubscriptionSpec spec(String queue, int colour) {
    SubscriptionSpec.Mode mode =
        List.of(SubscriptionSpec.Mode.PUSH, SubscriptionSpec.Mode.PULL, SubscriptionSpec.Mode.GET)
            .get(random.nextInt(3));
    boolean noAck = mode == SubscriptionSpec.Mode.GET && random.nextBoolean();
    SubscriptionSpec spec =
        new SubscriptionSpec(queue, mode, noAck, false, 0, FieldTable.EMPTY, null);
    return colour < 0
        ? spec
        : spec.withArgument(
            SubscriptionSpec.SELECTOR,
            random.nextBoolean() ? "colour = " + colour : "JMSCorrelationID = 'c" + colour + "'");
  }

  private void check(Copy copy, Delivery delivery, boolean graveyard) {
    require(!held.contains(copy.key()), "is delivered twice at once", copy);
    require(
        Arrays.equals(delivery.message().body(), copy.letter().body()), "has another body", copy);

    require(
        graveyard || delivery.failedAttempts() == copy.attempts(),
        "has " + delivery.failedAttempts() + " attempts",
        copy);
    require(
        committing.stream()
            .filter(Work::isDurable)
            .flatMap(work -> work.publishes().stream())
            .noneMatch(publish -> publish.letter().equals(copy.letter())),
        "is delivered before its transaction is synced",
        copy);
    Boolean seenDead = seen.put(copy.key(), graveyard);

    boolean repeat = seenDead != null && seenDead == graveyard;
    require(!repeat || delivery.redelivered(), "is a repeat, and not marked", copy);
    require(
        repeat || graveyard || !delivery.redelivered() || copy.letter().id() < firstIdSinceCrash,
        "is marked as a repeat, though nothing crashed",
        copy);
  }

  private static void require(boolean condition, String otherwise, Object subject) {
    if (!condition) {
      throw new AssertionError(subject + " " + otherwise);
    }
  }
}
