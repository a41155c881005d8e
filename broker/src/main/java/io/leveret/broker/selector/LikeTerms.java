package io.leveret.broker.selector;

import io.leveret.broker.message.MessageProperties;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Takes the LIKE terms out of a selector, and evaluates them. The library's own matching backtracks
 * at every {@code %}, so one long header could hold a queue's lock for hours.
 */
final class LikeTerms {
  /** JMS keeps names that start so for the provider. */
  private static final String PREFIX = "JMS_Like";

  /** Bounds the recursion of a match. */
  private static final int MAX_PATTERN = 1_000;

  private static final Pattern KEYWORD =
      Pattern.compile("(?i)NULL|TRUE|FALSE|NOT|AND|OR|BETWEEN|IN|IS|ESCAPE|" + PREFIX + "[0-9]+");

  private final Map<String, Term> terms = new HashMap<>();
  private final String selector;

  private record Term(String property, Pattern pattern) {}

  /** Reads the tokens of a selector. */
  LikeTerms(List<String> tokens) {
    List<String> out = new ArrayList<>();
    for (int i = 0; i < tokens.size(); i++) {
      if (!tokens.get(i).equalsIgnoreCase("LIKE")) {
        out.add(tokens.get(i));
        continue;
      }
      boolean negated = !out.isEmpty() && out.get(out.size() - 1).equalsIgnoreCase("NOT");
      List<String> operand = out.subList(Math.max(0, out.size() - (negated ? 2 : 1)), out.size());
      if (operand.isEmpty() || !isName(operand.get(0))) {
        throw new IllegalArgumentException("LIKE must follow a property's name");
      }
      boolean escaped = i + 2 < tokens.size() && tokens.get(i + 2).equalsIgnoreCase("ESCAPE");
      String escape = escaped ? literal(tokens, i + 3) : "";
      if (escaped && escape.length() != 1) {
        throw new IllegalArgumentException("ESCAPE takes one character");
      }
      String name = PREFIX + terms.size();
      terms.put(
          name,
          new Term(
              unquote(operand.get(0)),
              regex(literal(tokens, i + 1), escaped ? escape.charAt(0) : -1)));
      operand.clear();
      out.add(negated ? "(NOT " + name + ")" : name);
      i += escaped ? 3 : 1;
    }
    selector = String.join(" ", out);
  }

  boolean isEmpty() {
    return terms.isEmpty();
  }

  /** Returns the selector, with a boolean property in place of each LIKE. */
  String selector() {
    return selector;
  }

  /** Returns the value of one of those properties, or of any other. */
  @Nullable Object value(MessageProperties properties, String name) {
    Term term = terms.get(name);
    Object value = JmsHeaders.value(properties, term == null ? name : term.property());
    if (term == null || value == null) {
      return value;
    }
    return value instanceof String text && term.pattern().matcher(text).matches();
  }

  /** The first place where a middle part fits is as good as any, so none is tried twice. */
  private static Pattern regex(String like, int escape) {
    if (like.length() > MAX_PATTERN) {
      throw new IllegalArgumentException(
          "a LIKE pattern is over " + MAX_PATTERN + " characters long");
    }
    StringBuilder regex = new StringBuilder();
    StringBuilder part = new StringBuilder();
    boolean first = true;
    int[] letters = like.codePoints().toArray();
    for (int i = 0; i < letters.length; i++) {
      if (letters[i] == escape && i + 1 < letters.length) {
        i++;
        part.append(Pattern.quote(Character.toString(letters[i])));
      } else if (letters[i] == '%') {
        regex.append(first ? part : "(?>.*?" + part + ")");
        part.setLength(0);
        first = false;
      } else {
        part.append(letters[i] == '_' ? "." : Pattern.quote(Character.toString(letters[i])));
      }
    }
    return Pattern.compile(regex + (first ? "" : ".*") + part, Pattern.DOTALL);
  }

  private static boolean isName(String token) {
    return token.startsWith("\"")
        || (Character.isJavaIdentifierStart(token.charAt(0)) && !KEYWORD.matcher(token).matches());
  }

  private static String literal(List<String> tokens, int index) {
    if (index >= tokens.size() || !tokens.get(index).startsWith("'")) {
      throw new IllegalArgumentException(
          tokens.get(index - 1) + " must be followed by text in quotes");
    }
    return unquote(tokens.get(index));
  }

  private static String unquote(String token) {
    String quote = token.substring(0, 1);
    return "'\"".contains(quote)
        ? token.substring(1, token.length() - 1).replace(quote + quote, quote)
        : token;
  }
}
