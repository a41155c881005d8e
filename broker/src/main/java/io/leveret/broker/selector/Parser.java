package io.leveret.broker.selector;

import io.leveret.broker.selector.Expression.Calculation;
import io.leveret.broker.selector.Expression.IsNull;
import io.leveret.broker.selector.Expression.Junction;
import io.leveret.broker.selector.Expression.Literal;
import io.leveret.broker.selector.Expression.Name;
import io.leveret.broker.selector.Expression.Not;
import io.leveret.broker.selector.Expression.Test;
import io.leveret.broker.selector.Expression.TextTest;
import io.leveret.broker.selector.Expression.ValueType;
import io.leveret.broker.selector.Tokens.Kind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The grammar of Jakarta Messaging 3.1, section 3.8.1.1, with a method for each level of
 * precedence. A selector runs under its queue's lock, so the limits bound what one message can
 * cost.
 */
final class Parser {
  private static final int MAX_LENGTH = 65_536;
  private static final int MAX_DEPTH = 50;
  private static final int MAX_TERMS = 1_000;
  private static final int MAX_SEARCHED_LETTERS = 2_000;

  private final Tokens tokens;
  private int depth;
  private int terms;
  private int searchedLetters;

  private Parser(String text) {
    this.tokens = new Tokens(text);
  }

  /** Returns the condition, or throws an {@link IllegalArgumentException} with the fault. */
  static Expression parse(String text) {
    require(text.length() <= MAX_LENGTH, "it is over " + MAX_LENGTH + " characters long");
    Parser parser = new Parser(text);
    Expression whole = parser.or();
    parser.tokens.take(Kind.END, "an operator");
    return condition(whole);
  }

  private Expression or() {
    return junction("OR", true, this::and);
  }

  private Expression and() {
    return junction("AND", false, this::not);
  }

  private Expression junction(String word, boolean decisive, Supplier<Expression> operand) {
    List<Expression> operands = new ArrayList<>();
    do {
      operands.add(operand.get());
    } while (tokens.skip(word));
    return operands.size() == 1
        ? operands.get(0)
        : new Junction(decisive, operands.stream().map(Parser::condition).toList());
  }

  private Expression not() {
    return tokens.skip("NOT") ? new Not(condition(nested(this::not))) : comparison();
  }

  private Expression comparison() {
    Expression left = sum();
    for (Comparison operator : Comparison.values()) {
      if (tokens.skip(operator.symbol)) {
        return test(left, operator, sum());
      }
    }
    if (tokens.skip("IS")) {
      boolean negated = tokens.skip("NOT");
      tokens.expect("NULL");
      return negated ? new Not(new IsNull(left)) : new IsNull(left);
    }
    boolean negated = tokens.skip("NOT");
    if (tokens.skip("BETWEEN")) {
      return between(left, negated);
    } else if (tokens.skip("IN")) {
      return new TextTest(name(left, "IN"), list()::contains, negated);
    } else if (tokens.skip("LIKE")) {
      return new TextTest(name(left, "LIKE"), pattern()::matches, negated);
    } else if (negated) {
      throw tokens.unexpected("BETWEEN, IN or LIKE");
    }
    return left;
  }

  private Expression between(Expression value, boolean negated) {
    Expression low = test(value, negated ? Comparison.LESS : Comparison.AT_LEAST, sum());
    tokens.expect("AND");
    Expression high = test(value, negated ? Comparison.GREATER : Comparison.AT_MOST, sum());
    return new Junction(negated, List.of(low, high));
  }

  private Set<String> list() {
    Set<String> values = new HashSet<>();
    tokens.expect("(");
    do {
      values.add(string());
    } while (tokens.skip(","));
    tokens.expect(")");
    return values;
  }

  private LikePattern pattern() {
    String text = string();
    int escape = LikePattern.NO_ESCAPE;
    if (tokens.skip("ESCAPE")) {
      int[] letters = string().codePoints().toArray();
      require(letters.length == 1, "ESCAPE takes one character");
      escape = letters[0];
    }
    LikePattern pattern = new LikePattern(text, escape);
    searchedLetters += pattern.searchedLetters();
    require(
        searchedLetters <= MAX_SEARCHED_LETTERS,
        "its LIKE patterns have over " + MAX_SEARCHED_LETTERS + " characters between % signs");
    return pattern;
  }

  private Expression sum() {
    return calculation(this::product, Arithmetic.PLUS, Arithmetic.MINUS);
  }

  private Expression product() {
    return calculation(this::signed, Arithmetic.TIMES, Arithmetic.DIVIDED, Arithmetic.REMAINDER);
  }

  private Expression calculation(Supplier<Expression> operand, Arithmetic... operators) {
    Expression result = operand.get();
    for (boolean more = true; more; ) {
      more = false;
      for (Arithmetic operator : operators) {
        if (tokens.skip(operator.symbol)) {
          result = new Calculation(number(result), operator, number(operand.get()));
          more = true;
        }
      }
    }
    return result;
  }

  private Expression signed() {
    require(++terms <= MAX_TERMS, "it has more than " + MAX_TERMS + " terms");
    String sign = tokens.skip("-") ? "-" : tokens.skip("+") ? "+" : "";
    if (tokens.isAt(Kind.NUMBER)) {
      return numeral(sign + tokens.take(Kind.NUMBER, "a number"));
    }
    return sign.isEmpty()
        ? primary()
        : new Calculation(numeral(sign + "1"), Arithmetic.TIMES, number(nested(this::signed)));
  }

  private Expression primary() {
    if (tokens.skip("(")) {
      Expression inner = nested(this::or);
      tokens.expect(")");
      return inner;
    } else if (tokens.skip("TRUE")) {
      return new Literal(true, ValueType.CONDITION);
    } else if (tokens.skip("FALSE")) {
      return new Literal(false, ValueType.CONDITION);
    }
    return tokens.isAt(Kind.STRING)
        ? new Literal(string(), ValueType.STRING)
        : new Name(tokens.take(Kind.NAME, "a name or a value"));
  }

  private String string() {
    return tokens.take(Kind.STRING, "text in single quotes");
  }

  private Expression nested(Supplier<Expression> part) {
    require(++depth <= MAX_DEPTH, "it nests more than " + MAX_DEPTH + " deep");
    Expression inner = part.get();
    depth--;
    return inner;
  }

  private static Expression numeral(String text) {
    String digits = text.toLowerCase(Locale.ROOT);
    try {
      if (digits.contains("x") || digits.matches("[-+]?\\d+l?")) {
        return new Literal(Long.decode(digits.replace("l", "")), ValueType.NUMBER);
      }
      return digits.endsWith("f")
          ? new Literal(Float.valueOf(digits), ValueType.NUMBER)
          : new Literal(Double.valueOf(digits), ValueType.NUMBER);
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException("%.30s is not a Java long".formatted(text), e);
    }
  }

  private static Expression test(Expression left, Comparison operator, Expression right) {
    if (operator.needsNumbers()) {
      return new Test(number(left), operator, number(right));
    }
    return left.type() == ValueType.CONDITION || right.type() == ValueType.CONDITION
        ? new Test(condition(left), operator, condition(right))
        : new Test(left, operator, right);
  }

  private static Expression name(Expression operand, String operator) {
    require(operand instanceof Name, operator + " must follow a property's name");
    return operand;
  }

  private static Expression condition(Expression operand) {
    return typed(operand, ValueType.CONDITION);
  }

  private static Expression number(Expression operand) {
    return typed(operand, ValueType.NUMBER);
  }

  private static Expression typed(Expression operand, ValueType wanted) {
    if (operand.type() != wanted && operand.type() != ValueType.ANY) {
      throw new IllegalArgumentException(
          "it has a %s in place of a %s"
              .formatted(operand.type(), wanted)
              .toLowerCase(Locale.ROOT));
    }
    return operand;
  }

  private static void require(boolean condition, String fault) {
    if (!condition) {
      throw new IllegalArgumentException(fault);
    }
  }
}
