package io.leveret.broker.selector;

import org.jspecify.annotations.Nullable;

/** Arithmetic with Java's numeric promotion. Whole numbers are longs. */
enum Arithmetic {
  PLUS("+"),
  MINUS("-"),
  TIMES("*"),
  DIVIDED("/"),
  REMAINDER("%");

  final String symbol;

  Arithmetic(String symbol) {
    this.symbol = symbol;
  }

  /** What is not a number gives a value of no type, with which every comparison is false. */
  @Nullable Object apply(@Nullable Object left, @Nullable Object right) {
    if (left == null || right == null) {
      return null;
    } else if (!(left instanceof Number a) || !(right instanceof Number b)) {
      return new Object();
    } else if (a instanceof Double || b instanceof Double) {
      return approximate(a.doubleValue(), b.doubleValue());
    } else if (a instanceof Float || b instanceof Float) {
      return (float) approximate(a.floatValue(), b.floatValue());
    } else {
      return exact(a.longValue(), b.longValue());
    }
  }

  private double approximate(double a, double b) {
    return switch (this) {
      case PLUS -> a + b;
      case MINUS -> a - b;
      case TIMES -> a * b;
      case DIVIDED -> a / b;
      case REMAINDER -> a % b;
    };
  }

  private @Nullable Long exact(long a, long b) {
    if (b == 0 && (this == DIVIDED || this == REMAINDER)) {
      return null;
    }
    return switch (this) {
      case PLUS -> a + b;
      case MINUS -> a - b;
      case TIMES -> a * b;
      case DIVIDED -> a / b;
      case REMAINDER -> a % b;
    };
  }
}
