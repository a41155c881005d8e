package io.leveret.broker.selector;

import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.selector.filter.BooleanExpression;
import org.apache.activemq.artemis.selector.filter.ComparisonExpression;
import org.apache.activemq.artemis.selector.filter.ConstantExpression;
import org.apache.activemq.artemis.selector.filter.Expression;
import org.apache.activemq.artemis.selector.filter.FilterException;
import org.apache.activemq.artemis.selector.filter.Filterable;
import org.apache.activemq.artemis.selector.filter.LogicExpression;
import org.apache.activemq.artemis.selector.filter.PropertyExpression;
import org.apache.activemq.artemis.selector.strict.ParseException;
import org.apache.activemq.artemis.selector.strict.StrictParser;
import org.apache.activemq.artemis.selector.strict.StrictParserConstants;
import org.apache.activemq.artemis.selector.strict.Token;
import org.apache.activemq.artemis.selector.strict.TokenMgrError;
import org.jspecify.annotations.Nullable;

/** A compiled JMS message selector. */
public final class Selector {
  static final int MAX_LENGTH = 65_536;
  static final int MAX_DEPTH = 50;

  /** Bounds the recursion of parsing and evaluating. The values in a list do not count. */
  static final int MAX_TERMS = 2_000;

  private final String text;
  private final BooleanExpression expression;
  private final LikeTerms likes;
  private final @Nullable String requiredCorrelationId;

  private Selector(String text, BooleanExpression expression, LikeTerms likes) {
    this.text = text;
    this.likes = likes;
    this.expression = expression;
    this.requiredCorrelationId = correlationIdRequiredBy(expression);
  }

  /**
   * Compiles a selector. A blank one matches every message.
   *
   * @throws IllegalArgumentException with the fault, if it is not valid
   */
  public static Selector compile(String text) {
    if (text.isBlank()) {
      return new Selector(text, ConstantExpression.TRUE, new LikeTerms(List.of()));
    }
    try {
      LikeTerms likes = new LikeTerms(tokensWithinLimits(text));
      StrictParser parser =
          new StrictParser(new StringReader(likes.isEmpty() ? text : likes.selector()));
      BooleanExpression expression = parser.JmsSelector();
      Token rest = parser.getNextToken();
      require(rest.kind == StrictParserConstants.EOF, "'" + rest.image + "' is not expected");
      return new Selector(text, expression, likes);
    } catch (ParseException | TokenMgrError | RuntimeException e) {
      String fault = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
      throw new IllegalArgumentException(
          "the selector \"%.200s\" is not valid: %.200s".formatted(text, fault), e);
    }
  }

  /** Tells whether the selector is true of a message. What cannot be evaluated is not true. */
  public boolean matches(Message message, int failedAttempts) {
    try {
      return expression.matches(new Subject(likes, message.properties(), failedAttempts));
    } catch (FilterException | RuntimeException e) {
      return false;
    }
  }

  /** Returns the AMQP correlation id that every matching message has, if there is one. */
  public @Nullable String requiredCorrelationId() {
    return requiredCorrelationId;
  }

  @Override
  public String toString() {
    return text;
  }

  private static List<String> tokensWithinLimits(String text) {
    require(text.length() <= MAX_LENGTH, "it is over " + MAX_LENGTH + " characters long");
    StrictParser tokens = new StrictParser(new StringReader(text));
    List<String> images = new ArrayList<>();
    int depth = 0;
    int terms = 0;
    for (Token token = tokens.getNextToken();
        token.kind != StrictParserConstants.EOF;
        token = tokens.getNextToken()) {
      switch (token.image.toUpperCase(Locale.ROOT)) {
        case "XPATH", "XQUERY" -> require(false, token.image + " is not supported");
        case "(" -> depth++;
        case ")" -> depth--;
        case "," -> terms--;
        default -> terms++;
      }
      require(depth <= MAX_DEPTH, "its parentheses nest more than " + MAX_DEPTH + " deep");
      require(terms <= MAX_TERMS, "it has more than " + MAX_TERMS + " terms");
      images.add(token.image);
    }
    return images;
  }

  private static void require(boolean condition, String fault) {
    if (!condition) {
      throw new IllegalArgumentException(fault);
    }
  }

  private static @Nullable String correlationIdRequiredBy(Expression expression) {
    if (expression instanceof ComparisonExpression test && test.getExpressionSymbol().equals("=")) {
      String id = correlationIdIn(test.getLeft(), test.getRight());
      return id != null ? id : correlationIdIn(test.getRight(), test.getLeft());
    }
    // The library shows the operands of an AND only when there are two.
    if (expression instanceof LogicExpression and && and.getExpressionSymbol().equals("AND")) {
      try {
        String id = correlationIdRequiredBy(and.getLeft());
        return id != null ? id : correlationIdRequiredBy(and.getRight());
      } catch (IllegalStateException moreThanTwo) {
        return null;
      }
    }
    return null;
  }

  private static @Nullable String correlationIdIn(Expression name, Expression value) {
    return name instanceof PropertyExpression property
            && property.getName().equals(JmsHeaders.CORRELATION_ID)
            && value instanceof ConstantExpression constant
            && constant.getValue() instanceof String id
            && JmsHeaders.fitsProperty(id)
        ? id
        : null;
  }

  private record Subject(LikeTerms likes, MessageProperties properties, int failedAttempts)
      implements Filterable {
    @Override
    public @Nullable Object getProperty(SimpleString identifier) {
      String name = identifier.toString();
      return name.equals(JmsHeaders.DELIVERY_COUNT)
          ? Integer.valueOf(failedAttempts + 1)
          : likes.value(properties, name);
    }

    @Override
    public <T> @Nullable T getBodyAs(Class<T> type) {
      return null;
    }

    @Override
    public @Nullable Object getLocalConnectionId() {
      return null;
    }
  }
}
