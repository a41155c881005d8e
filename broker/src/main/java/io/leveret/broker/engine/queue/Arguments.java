package io.leveret.broker.engine.queue;

import static io.leveret.broker.session.ReplyCode.PRECONDITION_FAILED;

import io.leveret.broker.message.FieldTable;
import io.leveret.broker.selector.Selector;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.SubscriptionSpec;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Reads the arguments of a declaration, and refuses bad ones in RabbitMQ's words. */
public final class Arguments {
  /** The longest TTL, and the like: ten years. */
  public static final long MAX_DURATION_MS = 315_360_000_000L;

  private final FieldTable table;
  private final String subject;

  /**
   * Wraps a table.
   *
   * @param subject what they belong to, as errors name it
   */
  public Arguments(FieldTable table, String subject) {
    this.table = table;
    this.subject = subject;
  }

  public static boolean isInteger(@Nullable Object value) {
    return value instanceof Long
        || value instanceof Integer
        || value instanceof Short
        || value instanceof Byte;
  }

  /** Fails if a property that is declared again differs from what it is. */
  public static void checkSame(String name, String subject, Object received, Object current) {
    if (!received.equals(current)) {
      throw inequivalent(name, subject, "'" + received + "'", "'" + current + "'");
    }
  }

  public OptionalLong number(String name, long min, long max) {
    if (!table.contains(name)) {
      return OptionalLong.empty();
    }
    if (!(table.get(name) instanceof Number number) || !isInteger(number)) {
      throw invalid(name, "\"expected integer, got " + typeName(name) + "\"");
    }
    long value = number.longValue();
    if (value < min || value > max) {
      String fault =
          value < 0
              ? "value_negative"
              : value == 0
                  ? "value_zero"
                  : max == MAX_DURATION_MS ? "value_too_large" : "max_value_exceeded";
      throw invalid(name, "{" + fault + "," + value + "}");
    }
    return OptionalLong.of(value);
  }

  public @Nullable String text(String name) {
    return typed(name, 'S') ? (String) table.get(name) : null;
  }

  /** Returns the exchange that an argument names, or null if it is absent. */
  public @Nullable String exchange(String name) {
    if (table.contains(name) && table.typeOf(name) != 'S') {
      throw PRECONDITION_FAILED.because(
          "invalid type '%s' for arg '%s' in %s".formatted(typeName(name), name, subject));
    }
    return text(name);
  }

  /** Fails if any of the named arguments is there, since that type of queue cannot honour it. */
  public void refuse(Collection<String> names, QueueType type) {
    for (String name : table.toMap().keySet()) {
      if (names.contains(name)) {
        throw PRECONDITION_FAILED.because(
            "invalid arg '%s' for %s of queue type rabbit_%s_queue".formatted(name, subject, type));
      }
    }
  }

  public boolean flag(String name) {
    return typed(name, 't') && Boolean.TRUE.equals(table.get(name));
  }

  /** Returns one of some choices, the first if the argument is absent. */
  public String choice(String name, String fault, String... choices) {
    String value = text(name);
    if (value != null && !List.of(choices).contains(value)) {
      throw invalid(name, fault.replace("%s", value));
    }
    return value == null ? choices[0] : value;
  }

  /** Returns the JMS selector, or null if there is none. */
  public @Nullable Selector selector() {
    String text = text(SubscriptionSpec.SELECTOR);
    try {
      return text == null || text.isBlank() ? null : Selector.compile(text);
    } catch (IllegalArgumentException e) {
      throw invalid(SubscriptionSpec.SELECTOR, String.valueOf(e.getMessage()));
    }
  }

  /** Fails if any of the named arguments differs from what it is now. */
  public void checkSame(FieldTable currentTable, Collection<String> names) {
    Arguments current = new Arguments(currentTable, subject);
    for (String name : table.equals(currentTable) ? List.<String>of() : names) {
      Object was = currentTable.get(name);
      Object now = table.get(name);
      if (!table.contains(name) || !currentTable.contains(name)) {
        if (table.contains(name) != currentTable.contains(name)) {
          throw inequivalent(name, subject, describe(name), current.describe(name));
        }
      } else if (!((isInteger(was) && isInteger(now))
          ? String.valueOf(was).equals(String.valueOf(now))
          : Objects.deepEquals(was, now))) {
        throw inequivalent(name, subject, now == null ? "none" : quote(now), quote(was));
      }
    }
  }

  public BrokerException invalid(String name, String fault) {
    return PRECONDITION_FAILED.because("invalid arg '" + name + "' for " + subject + ": " + fault);
  }

  private boolean typed(String name, char type) {
    char found = table.typeOf(name);
    if (found != 0 && found != type) {
      throw invalid(name, "{unacceptable_type," + typeName(name) + "}");
    }
    return found != 0;
  }

  private static String quote(@Nullable Object value) {
    return "'" + (value == null ? "undefined" : value) + "'";
  }

  private String describe(String name) {
    return table.contains(name)
        ? "the value " + quote(table.get(name)) + " of type '" + typeName(name) + "'"
        : "none";
  }

  private static BrokerException inequivalent(
      String name, String subject, String received, String current) {
    return PRECONDITION_FAILED.because(
        "inequivalent arg '%s' for %s: received %s but current is %s"
            .formatted(name, subject, received, current));
  }

  /** Returns RabbitMQ's name for an argument's type. */
  public String typeName(String name) {
    return switch (table.typeOf(name)) {
      case 't' -> "bool";
      case 'b' -> "byte";
      case 'B' -> "unsignedbyte";
      case 's' -> "short";
      case 'u' -> "unsignedshort";
      case 'I' -> "signedint";
      case 'i' -> "unsignedint";
      case 'l', 'L' -> "long";
      case 'f' -> "float";
      case 'd' -> "double";
      case 'D' -> "decimal";
      case 'S' -> "longstr";
      case 'x' -> "binary";
      case 'A' -> "array";
      case 'T' -> "timestamp";
      case 'F' -> "table";
      default -> "void";
    };
  }
}
