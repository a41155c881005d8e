package io.leveret.broker.engine.policy;

import static java.util.Objects.requireNonNull;

import io.leveret.broker.access.Rule;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.FieldTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What operators have set on a vhost. A bad change throws IllegalArgumentException. */
public record VhostRules(
    String description,
    List<String> tags,
    Map<String, Long> limits,
    List<Policy> policies,
    Map<String, FieldTable> shovels) {
  public static final VhostRules NONE =
      new VhostRules("", List.of(), Map.of(), List.of(), Map.of());
  public static final String MAX_CONNECTIONS = "max-connections";
  public static final String MAX_QUEUES = "max-queues";

  /** Sorts the policies so that the first to match wins. */
  public VhostRules {
    tags = List.copyOf(tags);
    limits = Map.copyOf(limits);
    shovels = Map.copyOf(shovels);
    policies =
        policies.stream()
            .sorted(
                Comparator.comparingInt(Policy::priority).reversed().thenComparing(Policy::name))
            .toList();
  }

  public static VhostRules decode(Decoder in) {
    String description = in.getLongString();
    List<String> tags = new ArrayList<>();
    for (int left = in.getInt(); left > 0; left--) {
      tags.add(in.getLongString());
    }
    Map<String, Long> limits = new HashMap<>();
    in.getTable().toMap().forEach((name, value) -> limits.put(name, (Long) requireNonNull(value)));
    List<Policy> policies = new ArrayList<>();
    for (int left = in.getInt(); left > 0; left--) {
      policies.add(
          new Policy(
              in.getLongString(),
              in.getBoolean(),
              Rule.of(in.getLongString()),
              in.getLongString(),
              in.getInt(),
              in.getTable()));
    }
    Map<String, FieldTable> shovels = new HashMap<>();
    while (in.hasMore()) {
      shovels.put(in.getLongString(), in.getTable());
    }
    return new VhostRules(description, tags, limits, policies, shovels);
  }

  public Encoder encode(Encoder out) {
    out.putLongString(description).putInt(tags.size());
    tags.forEach(out::putLongString);
    out.putTable(FieldTable.of(limits)).putInt(policies.size());
    for (Policy policy : policies) {
      out.putLongString(policy.name())
          .putBoolean(policy.operator())
          .putLongString(policy.pattern().toString());
      out.putLongString(policy.applyTo()).putInt(policy.priority()).putTable(policy.definition());
    }
    shovels.forEach((name, definition) -> out.putLongString(name).putTable(definition));
    return out;
  }

  public long limit(String name) {
    return limits.getOrDefault(name, Long.MAX_VALUE);
  }

  public Optional<Policy> policy(String name, boolean operator) {
    return policies.stream()
        .filter(policy -> policy.name().equals(name) && policy.operator() == operator)
        .findAny();
  }

  /** Returns the policies that hold for a name. */
  public AppliedPolicy applyTo(String name, String kind) {
    Policy policy = first(false, name, kind);
    Policy cap = kind.equals(Policy.EXCHANGE) ? null : first(true, name, kind);
    return policy == null && cap == null
        ? AppliedPolicy.NONE
        : new AppliedPolicy(kind, policy, cap);
  }

  public VhostRules described(String text, List<String> newTags) {
    return new VhostRules(text, newTags, limits, policies, shovels);
  }

  /** Sets a limit, or with a negative value lifts it. */
  public VhostRules withLimit(String name, long value) {
    if (!name.equals(MAX_CONNECTIONS) && !name.equals(MAX_QUEUES)) {
      throw new IllegalArgumentException(
          "'%s' is not a limit; there are %s and %s".formatted(name, MAX_CONNECTIONS, MAX_QUEUES));
    }
    Map<String, Long> changed = new HashMap<>(limits);
    changed.compute(name, (same, old) -> value < 0 ? null : value);
    return new VhostRules(description, tags, changed, policies, shovels);
  }

  public VhostRules with(Policy policy) {
    List<Policy> changed = new ArrayList<>(without(policy.name(), policy.operator()).policies);
    changed.add(policy);
    return new VhostRules(description, tags, limits, changed, shovels);
  }

  public VhostRules without(String policyName, boolean operator) {
    List<Policy> changed = new ArrayList<>(policies);
    policy(policyName, operator).ifPresent(changed::remove);
    return new VhostRules(description, tags, limits, changed, shovels);
  }

  /** Defines a shovel, or with null deletes it. */
  public VhostRules withShovel(String name, @Nullable FieldTable definition) {
    Map<String, FieldTable> changed = new HashMap<>(shovels);
    changed.compute(name, (same, old) -> definition);
    return new VhostRules(description, tags, limits, policies, changed);
  }

  private @Nullable Policy first(boolean operator, String name, String kind) {
    for (Policy policy : policies) {
      if (policy.operator() == operator && policy.matches(name, kind)) {
        return policy;
      }
    }
    return null;
  }
}
