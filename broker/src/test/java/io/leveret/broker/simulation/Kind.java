package io.leveret.broker.simulation;

import io.leveret.broker.message.FieldTable;
import io.leveret.broker.session.Binding;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.session.RetryPolicy;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The queues that the simulation publishes to. Each is named after its kind. */
enum Kind {
  /** Has no dead-letter route, so it parks what passes its delivery limit. */
  PLAIN(2, Map.of("x-delivery-limit", 1)),
  CLASSIC(0, Map.of()),
  PRIORITY(0, Map.of("x-max-priority", 3)),
  QUORUM(
      3,
      Map.of(
          "x-queue-type", "quorum", "x-delivery-limit", 2, "x-delayed-retry-min", Kind.RETRY_MS)),
  TRANSIENT(0, Map.of()),
  UNIQUE(0, Map.of("x-message-deduplication", true, "x-cache-size", Kind.WINDOW)),
  STREAM(
      0,
      Map.of(
          "x-queue-type",
          "stream",
          "x-stream-max-segment-size-bytes",
          500,
          "x-max-length-bytes",
          3000));

  static final String FANOUT = "fanout";
  static final String DEAD = "dead";
  static final List<String> GRAVEYARDS = List.of(DEAD, RetryPolicy.PARKING_QUEUE);
  static final String INCARNATION = "incarnation";
  static final int RETRY_MS = 21;
  static final int WINDOW = 8;

  final int maxAttempts;

  @SuppressWarnings("ImmutableEnumChecker")
  private final Map<String, Object> arguments;

  Kind(int maxAttempts, Map<String, Object> arguments) {
    this.maxAttempts = maxAttempts;
    this.arguments = arguments;
  }

  boolean isDurable() {
    return this != TRANSIENT;
  }

  boolean deadLetters() {
    return this != PLAIN && this != TRANSIENT && this != STREAM;
  }

  boolean hasPriorities() {
    return this == PRIORITY || this == QUORUM;
  }

  Binding binding() {
    return Binding.toQueue(FANOUT, name(), "");
  }

  /** The incarnation tells a queue from an earlier one of the same name. */
  QueueSpec spec(int incarnation) {
    QueueSpec spec =
        new QueueSpec(name(), isDurable(), false, false, FieldTable.of(new TreeMap<>(arguments)))
            .withArgument(INCARNATION, incarnation);
    return deadLetters()
        ? spec.withArgument("x-dead-letter-exchange", "")
            .withArgument("x-dead-letter-routing-key", DEAD)
        : spec;
  }
}
