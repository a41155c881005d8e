package io.leveret.broker.selector;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a selector's text a token at a time. A fault is an {@link IllegalArgumentException}. */
final class Tokens {
  private static final Pattern KEYWORD =
      Pattern.compile("(?i)NULL|TRUE|FALSE|NOT|AND|OR|BETWEEN|LIKE|IN|IS|ESCAPE");
  private static final Pattern SYMBOL = Pattern.compile("<>|<=|>=|[-+*/%=<>(),]");
  private static final Pattern NUMBER =
      Pattern.compile("(?i)0x[0-9a-f]++l?|\\d++l|(\\d++\\.?\\d*+|\\.\\d++)(e[-+]?\\d++)?[fd]?");

  enum Kind {
    /** A keyword, in capitals, or a symbol. */
    WORD,
    NAME,
    STRING,
    NUMBER,
    END
  }

  private final String text;
  private int start;
  private int end;
  private Kind kind = Kind.END;
  private String value = "";

  Tokens(String text) {
    this.text = text;
    advance();
  }

  boolean isAt(Kind wanted) {
    return kind == wanted;
  }

  /** Steps over a keyword or a symbol, if it comes next. */
  boolean skip(String word) {
    boolean found = kind == Kind.WORD && value.equals(word);
    if (found) {
      advance();
    }
    return found;
  }

  void expect(String word) {
    if (!skip(word)) {
      throw unexpected(word);
    }
  }

  /** Returns the next token, without its quotes. */
  String take(Kind wanted, String description) {
    if (kind != wanted) {
      throw unexpected(description);
    }
    String taken = value;
    advance();
    return taken;
  }

  IllegalArgumentException unexpected(String wanted) {
    return new IllegalArgumentException(
        start == text.length()
            ? "it ends where " + wanted + " should follow"
            : "character %d starts \"%.20s\", in place of %s"
                .formatted(start + 1, text.substring(start), wanted));
  }

  private void advance() {
    start = end;
    while (start < text.length() && Character.isWhitespace(text.charAt(start))) {
      start++;
    }
    end = start;
    if (start == text.length()) {
      kind = Kind.END;
    } else if (text.charAt(start) == '\'') {
      quoted("'", Kind.STRING);
    } else if (text.charAt(start) == '"') {
      // SQL's way to write a name such as x-origin, which AMQP allows.
      quoted("\"", Kind.NAME);
    } else if (Character.isJavaIdentifierStart(text.codePointAt(start))) {
      identifier();
    } else if (!matched(SYMBOL, Kind.WORD) && !matched(NUMBER, Kind.NUMBER)) {
      throw unexpected("a name, a value or an operator");
    }
  }

  private void quoted(String quote, Kind found) {
    do {
      end = text.indexOf(quote, end + 1) + 1;
      if (end == 0) {
        throw new IllegalArgumentException(
            "the quote at character " + (start + 1) + " is never closed");
      }
    } while (text.startsWith(quote, end));
    kind = found;
    value = text.substring(start + 1, end - 1).replace(quote + quote, quote);
  }

  private void identifier() {
    while (end < text.length() && Character.isJavaIdentifierPart(text.codePointAt(end))) {
      end = text.offsetByCodePoints(end, 1);
    }
    String name = text.substring(start, end);
    kind = KEYWORD.matcher(name).matches() ? Kind.WORD : Kind.NAME;
    value = kind == Kind.WORD ? name.toUpperCase(Locale.ROOT) : name;
  }

  private boolean matched(Pattern form, Kind found) {
    Matcher token = form.matcher(text).region(start, text.length());
    if (!token.lookingAt()) {
      return false;
    }
    kind = found;
    value = token.group();
    end = token.end();
    return true;
  }
}
