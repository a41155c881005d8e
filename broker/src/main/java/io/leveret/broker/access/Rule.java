package io.leveret.broker.access;

import static java.lang.System.Logger.Level.WARNING;

import io.leveret.broker.util.Text;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * A permission's regular expression. It allows the names that it is found in. A search that takes
 * too many steps is cut short, and refuses. Thread-safe.
 */
public final class Rule {
  private static final System.Logger LOG = System.getLogger(Rule.class.getName());
  private static final int MAX_LENGTH = 16 << 10;
  private static final int MAX_STEPS = 1_000_000;
  private static final int MAX_REMEMBERED_LENGTH = 255;

  private final String text;
  private final Pattern pattern;
  private final AtomicBoolean warned = new AtomicBoolean();

  /** Names that were allowed lately, by hash. A race only costs a search. */
  private final @Nullable String[] allowed = new String[16];

  private Rule(String text, String expanded) {
    if (text.length() > MAX_LENGTH) {
      throw new IllegalArgumentException(
          "the pattern '%.40s...' is longer than %d characters".formatted(text, MAX_LENGTH));
    }
    this.text = text;
    try {
      this.pattern = MeteredPattern.compile(text.isEmpty() ? "^$" : expanded);
    } catch (PatternSyntaxException e) {
      throw new IllegalArgumentException(
          "'%s' is not a valid regular expression: %s".formatted(text, e.getDescription()), e);
    }
  }

  /**
   * Compiles a rule for names.
   *
   * @throws IllegalArgumentException if it is not valid
   */
  public static Rule of(String text) {
    return new Rule(text, text);
  }

  /** Compiles a rule for routing keys, which may hold {@code {username}} and {@code {vhost}}. */
  public static Rule ofTopic(String text, String user, String vhost) {
    return new Rule(
        text, text.replace("{username}", literal(user)).replace("{vhost}", literal(vhost)));
  }

  public boolean allows(String name) {
    return isKnownAllowed(name) || firstRefused(List.of(name)) == null;
  }

  /** Tells whether it is plain to see that this allows every name that another rule does. */
  public boolean covers(Rule other) {
    return text.matches("\\^?\\.[*+]\\$?") || (!text.isEmpty() && text.equals(other.text));
  }

  @Nullable String firstRefused(List<String> names) {
    MeteredPattern.Meter meter = new MeteredPattern.Meter(MAX_STEPS);
    for (String name : names) {
      if (!isKnownAllowed(name) && !search(name, meter)) {
        return name;
      }
    }
    return null;
  }

  /** Returns the rule as it was written. */
  @Override
  public String toString() {
    return text;
  }

  private boolean isKnownAllowed(String name) {
    return text.equals(".*") || name.equals(allowed[slot(name)]);
  }

  private boolean search(String name, MeteredPattern.Meter meter) {
    try {
      boolean found = meter.find(pattern, name);
      if (found && name.length() <= MAX_REMEMBERED_LENGTH) {
        allowed[slot(name)] = name;
      }
      return found;
    } catch (MeteredPattern.OutOfSteps | StackOverflowError e) {
      if (!warned.getAndSet(true)) {
        LOG.log(
            WARNING,
            () ->
                "The permission '%s' refuses some names because it takes too long to match them. Simplify it."
                    .formatted(Text.printable(text)));
      }
      return false;
    }
  }

  private int slot(String name) {
    return name.hashCode() & (allowed.length - 1);
  }

  private static String literal(String name) {
    return name.replaceAll("\\p{Punct}", "\\\\$0");
  }
}
