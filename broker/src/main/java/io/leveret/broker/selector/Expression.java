package io.leveret.broker.selector;

import io.leveret.broker.message.MessageProperties;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A part of a selector. Its value null is SQL's unknown. */
interface Expression {
  /** What is known of a value before there is a message. */
  enum ValueType {
    CONDITION,
    NUMBER,
    STRING,
    ANY
  }

  @Nullable Object valueIn(MessageProperties message, int failedAttempts);

  default ValueType type() {
    return ValueType.CONDITION;
  }

  record Literal(Object value, ValueType type) implements Expression {
    @Override
    public Object valueIn(MessageProperties message, int failedAttempts) {
      return value;
    }
  }

  record Name(String name) implements Expression {
    @Override
    public @Nullable Object valueIn(MessageProperties message, int failedAttempts) {
      return name.equals(JmsHeaders.DELIVERY_COUNT)
          ? Integer.valueOf(failedAttempts + 1)
          : JmsHeaders.value(message, name);
    }

    @Override
    public ValueType type() {
      return ValueType.ANY;
    }
  }

  record Calculation(Expression left, Arithmetic operator, Expression right) implements Expression {
    @Override
    public @Nullable Object valueIn(MessageProperties message, int failedAttempts) {
      return operator.apply(
          left.valueIn(message, failedAttempts), right.valueIn(message, failedAttempts));
    }

    @Override
    public ValueType type() {
      return ValueType.NUMBER;
    }
  }

  record Test(Expression left, Comparison operator, Expression right) implements Expression {
    @Override
    public @Nullable Object valueIn(MessageProperties message, int failedAttempts) {
      return operator.apply(
          left.valueIn(message, failedAttempts), right.valueIn(message, failedAttempts));
    }
  }

  /** {@code IN} or {@code LIKE}. Negated or not, it is false of a value that is not text. */
  record TextTest(Expression name, Predicate<String> test, boolean negated) implements Expression {
    @Override
    public @Nullable Object valueIn(MessageProperties message, int failedAttempts) {
      Object value = name.valueIn(message, failedAttempts);
      return value == null
          ? null
          : (Object) (value instanceof String text && test.test(text) != negated);
    }
  }

  record IsNull(Expression operand) implements Expression {
    @Override
    public Object valueIn(MessageProperties message, int failedAttempts) {
      return operand.valueIn(message, failedAttempts) == null;
    }
  }

  record Not(Expression operand) implements Expression {
    @Override
    public @Nullable Object valueIn(MessageProperties message, int failedAttempts) {
      return operand.valueIn(message, failedAttempts) instanceof Boolean known ? !known : null;
    }
  }

  /** {@code OR}, which one true operand decides, or {@code AND}, which one false operand does. */
  record Junction(boolean decisive, List<Expression> operands) implements Expression {
    @Override
    public @Nullable Object valueIn(MessageProperties message, int failedAttempts) {
      Boolean outcome = !decisive;
      for (Expression operand : operands) {
        if (!(operand.valueIn(message, failedAttempts) instanceof Boolean known)) {
          outcome = null;
        } else if (known == decisive) {
          return decisive;
        }
      }
      return outcome;
    }
  }
}
