package io.leveret.broker.engine.policy;

import io.leveret.broker.message.FieldTable;
import org.jspecify.annotations.Nullable;

/**
 * The policies that one queue or exchange is under.
 *
 * @param kind a queue's type, or {@link Policy#EXCHANGE}
 */
public record AppliedPolicy(String kind, @Nullable Policy policy, @Nullable Policy operatorPolicy) {
  public static final AppliedPolicy NONE = new AppliedPolicy("", null, null);

  /** Returns what the two policies set between them. */
  public FieldTable definition() {
    FieldTable merged = policy == null ? FieldTable.EMPTY : policy.definition();
    if (operatorPolicy != null) {
      for (PolicyKey key : PolicyKey.values()) {
        Object cap = operatorPolicy.definition().get(key.key);
        merged = cap == null ? merged : merged.with(key.key, key.resolve(cap, merged.get(key.key)));
      }
    }
    return merged;
  }

  /** Returns the arguments that are in force. A declaration's own win, but for a lower limit. */
  public FieldTable over(FieldTable declared) {
    FieldTable definition = definition();
    if (definition.isEmpty()) {
      return declared;
    }
    FieldTable merged = declared;
    for (PolicyKey key : PolicyKey.values()) {
      Object value = key.kinds.contains(kind) ? definition.get(key.key) : null;
      if (value != null) {
        Object own = declared.get(key.argument());
        boolean capped = operatorPolicy != null && operatorPolicy.definition().contains(key.key);
        merged =
            merged.with(
                key.argument(),
                own == null || capped ? key.resolve(value, own) : key.resolve(own, value));
      }
    }
    return merged.contains(PolicyKey.DEAD_LETTER_EXCHANGE.argument())
        ? merged
        : merged.without(PolicyKey.DEAD_LETTER_ROUTING_KEY.argument());
  }
}
