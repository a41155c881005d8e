package io.leveret.broker.selector;

import org.jspecify.annotations.Nullable;

/** A comparison. It is unknown if a value is, and false, even for {@code <>}, if types differ. */
enum Comparison {
  EQUAL("="),
  UNEQUAL("<>"),
  LESS("<"),
  AT_MOST("<="),
  GREATER(">"),
  AT_LEAST(">=");

  final String symbol;

  Comparison(String symbol) {
    this.symbol = symbol;
  }

  boolean needsNumbers() {
    return this != EQUAL && this != UNEQUAL;
  }

  @Nullable Boolean apply(@Nullable Object left, @Nullable Object right) {
    if (left == null || right == null) {
      return null;
    } else if (left instanceof Number a && right instanceof Number b) {
      if (a instanceof Double || b instanceof Double) {
        return holds(a.doubleValue(), b.doubleValue());
      }
      return (a instanceof Float || b instanceof Float)
          ? holds(a.floatValue(), b.floatValue())
          : holds(Long.compare(a.longValue(), b.longValue()), 0);
    }
    boolean alike =
        (left instanceof String && right instanceof String)
            || (left instanceof Boolean && right instanceof Boolean);
    return alike && !needsNumbers() && left.equals(right) == (this == EQUAL);
  }

  private boolean holds(double a, double b) {
    return switch (this) {
      case EQUAL -> a == b;
      case UNEQUAL -> a != b;
      case LESS -> a < b;
      case AT_MOST -> a <= b;
      case GREATER -> a > b;
      case AT_LEAST -> a >= b;
    };
  }
}
