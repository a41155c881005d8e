package io.leveret.broker.engine.policy;

import static java.util.Objects.requireNonNull;

import io.leveret.broker.access.Rule;
import io.leveret.broker.message.FieldTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Settings for the queues or exchanges whose names match a pattern. A bad one throws
 * IllegalArgumentException.
 *
 * @param operator whether it is an operator policy, which caps the others
 */
public record Policy(
    String name,
    boolean operator,
    Rule pattern,
    String applyTo,
    int priority,
    FieldTable definition) {
  /** The kind of an exchange. A queue's kind is its type. */
  public static final String EXCHANGE = "exchange";

  private static final Map<String, List<String>> KINDS =
      Map.of(
          "all", List.of("classic", "quorum", "stream", EXCHANGE),
          "queues", List.of("classic", "quorum", "stream"),
          "classic_queues", List.of("classic"),
          "quorum_queues", List.of("quorum"),
          "streams", List.of("stream"),
          "exchanges", List.of(EXCHANGE));

  public Policy {
    if (!KINDS.containsKey(applyTo)) {
      throw new IllegalArgumentException(
          "apply-to is '%s', and must be one of %s"
              .formatted(applyTo, new TreeSet<>(KINDS.keySet())));
    }
    for (String key : definition.toMap().keySet()) {
      String reason = whyUnsupported(key);
      if (PolicyKey.named(key).isEmpty()) {
        throw new IllegalArgumentException(
            "'%s' is not a recognised policy setting%s"
                .formatted(key, reason == null ? "" : ": " + reason));
      } else if (definition.get(key) == null) {
        throw new IllegalArgumentException("the policy setting '" + key + "' has no value");
      }
    }
  }

  /** Explains a key that RabbitMQ has had and Leveret has not. Gives null for any other. */
  public static @Nullable String whyUnsupported(String key) {
    if (key.startsWith("ha-")) {
      return "mirrored queues are gone, and quorum queues replace them (x-queue-type: quorum)";
    }
    return key.startsWith("federation-") ? "there is no federation" : null;
  }

  /** Tells whether it says where the messages of the queues or exchanges under it go. */
  public boolean diverts() {
    return definition.contains(PolicyKey.DEAD_LETTER_ROUTING_KEY.key) || !targets().isEmpty();
  }

  /** Returns the exchanges that it sends messages to. */
  public List<String> targets() {
    return Stream.of(PolicyKey.DEAD_LETTER_EXCHANGE, PolicyKey.ALTERNATE_EXCHANGE)
        .filter(target -> definition.contains(target.key))
        .map(target -> String.valueOf(definition.get(target.key)))
        .toList();
  }

  /** Returns its whole definition as the arguments of a declaration. */
  public FieldTable asArguments() {
    Map<String, @Nullable Object> arguments = new LinkedHashMap<>();
    definition
        .toMap()
        .forEach(
            (key, value) -> arguments.put(PolicyKey.named(key).orElseThrow().argument(), value));
    return FieldTable.of(arguments);
  }

  boolean matches(String thing, String kind) {
    return requireNonNull(KINDS.get(applyTo)).contains(kind)
        && (pattern.toString().isEmpty() || pattern.allows(thing));
  }
}
