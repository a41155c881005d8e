package io.leveret.broker.selector;

import io.leveret.broker.message.Message;
import io.leveret.broker.selector.Expression.Junction;
import io.leveret.broker.selector.Expression.Literal;
import io.leveret.broker.selector.Expression.Name;
import io.leveret.broker.selector.Expression.Test;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A compiled JMS message selector. */
public final class Selector {
  private final String text;
  private final Expression condition;
  private final @Nullable String requiredCorrelationId;

  private Selector(String text, Expression condition) {
    this.text = text;
    this.condition = condition;
    this.requiredCorrelationId = correlationIdRequiredBy(condition);
  }

  /**
   * Compiles a selector. A blank one matches every message.
   *
   * @throws IllegalArgumentException with the fault, if it is not valid
   */
  public static Selector compile(String text) {
    try {
      return new Selector(text, Parser.parse(text.isBlank() ? "TRUE" : text));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "the selector \"%.60s\" is not valid: %s".formatted(text, e.getMessage()), e);
    }
  }

  /** Tells whether the selector is true of a message, and neither false nor unknown. */
  public boolean matches(Message message, int failedAttempts) {
    return condition.valueIn(message.properties(), failedAttempts) instanceof Boolean known
        && known;
  }

  /** Returns the AMQP correlation id that every matching message has, if there is one. */
  public @Nullable String requiredCorrelationId() {
    return requiredCorrelationId;
  }

  @Override
  public String toString() {
    return text;
  }

  private static @Nullable String correlationIdRequiredBy(Expression condition) {
    if (condition instanceof Test test && test.operator() == Comparison.EQUAL) {
      String id = correlationIdIn(test.left(), test.right());
      return id != null ? id : correlationIdIn(test.right(), test.left());
    } else if (condition instanceof Junction and && !and.decisive()) {
      return and.operands().stream()
          .map(Selector::correlationIdRequiredBy)
          .filter(Objects::nonNull)
          .findFirst()
          .orElse(null);
    }
    return null;
  }

  private static @Nullable String correlationIdIn(Expression name, Expression value) {
    return name.equals(new Name(JmsHeaders.CORRELATION_ID))
            && value instanceof Literal literal
            && literal.value() instanceof String id
            && JmsHeaders.fitsProperty(id)
        ? id
        : null;
  }
}
