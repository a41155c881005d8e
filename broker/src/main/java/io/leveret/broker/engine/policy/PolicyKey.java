package io.leveret.broker.engine.policy;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a policy can set. A queue's argument of the same meaning has {@code x-} in front. */
enum PolicyKey {
  MESSAGE_TTL(true, "classic", "quorum"),
  EXPIRES(true, "classic", "quorum"),
  MAX_LENGTH(true, "classic", "quorum"),
  MAX_LENGTH_BYTES(true, "classic", "quorum", "stream"),
  DELIVERY_LIMIT(true, "quorum"),
  OVERFLOW(false, "classic", "quorum"),
  DEAD_LETTER_EXCHANGE(false, "classic", "quorum"),
  DEAD_LETTER_ROUTING_KEY(false, "classic", "quorum"),
  DEAD_LETTER_STRATEGY(false, "quorum"),
  CONSUMER_TIMEOUT(false, "classic", "quorum"),
  DELAYED_RETRY_TYPE(false, "classic", "quorum"),
  DELAYED_RETRY_MIN(false, "classic", "quorum"),
  DELAYED_RETRY_MAX(false, "classic", "quorum"),
  MAX_AGE(false, "stream"),
  ALTERNATE_EXCHANGE(false, Policy.EXCHANGE),
  // These tune RabbitMQ's storage and placement, and change nothing that a client can see.
  QUEUE_MODE(false),
  QUEUE_VERSION(false),
  QUEUE_LEADER_LOCATOR(false),
  QUEUE_MASTER_LOCATOR(false),
  MAX_IN_MEMORY_LENGTH(false),
  MAX_IN_MEMORY_BYTES(false),
  TARGET_GROUP_SIZE(false),
  INITIAL_CLUSTER_SIZE(false),
  STREAM_MAX_SEGMENT_SIZE_BYTES(false),
  STREAM_FILTER_SIZE_BYTES(false);

  final String key = name().toLowerCase(Locale.ROOT).replace('_', '-');

  /** Whether the lower of two values wins. */
  final boolean isLimit;

  @SuppressWarnings("ImmutableEnumChecker") // It is an immutable list.
  final List<String> kinds;

  PolicyKey(boolean isLimit, String... kinds) {
    this.isLimit = isLimit;
    this.kinds = List.of(kinds);
  }

  static Optional<PolicyKey> named(String key) {
    return Stream.of(values()).filter(known -> known.key.equals(key)).findAny();
  }

  String argument() {
    return this == ALTERNATE_EXCHANGE ? key : "x-" + key;
  }

  /** Returns the value that holds when two are given. A negative limit is none. */
  Object resolve(Object preferred, @Nullable Object other) {
    return isLimit
            && preferred instanceof Number first
            && other instanceof Number second
            && Long.compareUnsigned(second.longValue(), first.longValue()) < 0
        ? other
        : preferred;
  }
}
