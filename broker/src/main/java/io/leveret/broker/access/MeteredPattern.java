package io.leveret.broker.access;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * Runs RabbitMQ's dialect of regular expressions on Java's engine, with a limit on the work. Real
 * permissions use lookahead, which rules out the linear-time engines.
 *
 * <p>The meter counts every call on the text. A search can also branch without reading, so each
 * group, alternative, repeat and anchor gets a toll: an empty lookahead, which asks for the length.
 */
final class MeteredPattern {
  private static final String TOLL = "(?=)";
  private static final String ESCAPE = "\\\\(?:Q.*?(?:\\\\E|\\z)|[pPx]\\{\\w+\\}|c.|.)";
  private static final String POSIX_CLASS = "\\[:\\^?[a-z]+:\\]";
  private static final Pattern TOKEN =
      Pattern.compile(
          String.join(
              "|",
              "(?<anchor>[$^]|\\\\(?:[AbBGzZ]|[1-9]\\d*|k<\\w+>))",
              "(?<set>\\[\\^?+\\]?+(?:" + ESCAPE + "|" + POSIX_CLASS + "|[^\\]])*+\\])",
              "(?<branch>\\||\\((?:\\?(?:<?[=!]|>|P?<\\w+>|[ims-]*[:)]))?)",
              "(?<repeat>(?:[*+?]|\\{\\d+(?:,\\d*)?\\})[+?]?)",
              ESCAPE,
              "."),
          Pattern.DOTALL);
  private static final Pattern IN_SET =
      Pattern.compile(ESCAPE + "|" + POSIX_CLASS + "|[\\[&]", Pattern.DOTALL);

  private MeteredPattern() {}

  static Pattern compile(String regex) {
    StringBuilder java = new StringBuilder();
    boolean repeatable = false;
    for (Matcher tokens = TOKEN.matcher(regex); tokens.find(); ) {
      String token = tokens.group();
      boolean repeat = tokens.group("repeat") != null;
      if (repeat && !repeatable) {
        throw new PatternSyntaxException("nothing to repeat before '" + token + "'", regex, -1);
      }
      // An empty quotation is nothing to repeat.
      repeatable = !repeat && tokens.group("branch") == null && !token.equals("\\Q\\E");
      if (!repeatable) {
        java.append(token.replace("(?P<", "(?<")).append(TOLL);
      } else if (tokens.group("anchor") != null) {
        java.append("(?:").append(TOLL).append(token).append(')');
      } else if (tokens.group("set") != null) {
        java.append('[').append(inSet(token.substring(1)));
      } else if (token.equals("[")) {
        throw new PatternSyntaxException("a '[' is not closed", regex, -1);
      } else {
        java.append(token.equals("{") ? "\\{" : token);
      }
    }
    return Pattern.compile(java.toString(), Pattern.UNIX_LINES);
  }

  /** Java would silently read these as unions and intersections. */
  private static String inSet(String members) {
    return IN_SET
        .matcher(members)
        .replaceAll(
            found -> {
              String part = found.group();
              return Matcher.quoteReplacement(
                  part.length() == 1 ? "\\" + part : part.startsWith("[") ? posix(part) : part);
            });
  }

  private static String posix(String token) {
    String name = token.replaceAll("[^a-z]", "");
    String members =
        switch (name) {
          case "word" -> "\\w";
          case "ascii" -> "\\p{ASCII}";
          case "xdigit" -> "\\p{XDigit}";
          default ->
              "\\p{" + name.substring(0, 1).toUpperCase(Locale.ROOT) + name.substring(1) + "}";
        };
    return token.contains("^") ? "[^" + members + "]" : members;
  }

  /** The meter has run out. */
  static final class OutOfSteps extends RuntimeException {
    OutOfSteps() {
      super(null, null, false, false);
    }
  }

  /** The steps that some searches may take together. For one thread. */
  static final class Meter implements CharSequence {
    private int stepsLeft;
    private String text = "";

    Meter(int steps) {
      this.stepsLeft = steps;
    }

    boolean find(Pattern pattern, String searched) {
      text = searched;
      // Only with transparent bounds does a lookahead ask for the length.
      return pattern.matcher(this).useTransparentBounds(true).find();
    }

    @Override
    public int length() {
      return step().length();
    }

    @Override
    public char charAt(int index) {
      return step().charAt(index);
    }

    @Override
    public CharSequence subSequence(int start, int end) {
      return step().substring(start, end);
    }

    @Override
    public String toString() {
      return text;
    }

    private String step() {
      if (--stepsLeft < 0) {
        throw new OutOfSteps();
      }
      return text;
    }
  }
}
