package io.leveret.jms.message;

import java.io.ObjectInputFilter;
import org.jspecify.annotations.Nullable;

/**
 * The classes that an ObjectMessage may hold. Any AMQP client can send one, so few are by default.
 */
public final class AllowedClasses {
  private static final String JDK_VALUES =
      "java.lang.*;java.math.*;java.time.*;java.util.*;java.sql.Date;java.sql.Time;java.sql.Timestamp";
  private static final int MAX_DEPTH = 40;

  public static final AllowedClasses DEFAULT = new AllowedClasses("");

  private final ObjectInputFilter patterns;

  /**
   * Allows the JDK's values and collections, and what the patterns name.
   *
   * @param patterns as for {@link ObjectInputFilter}, with commas or semicolons between
   * @throws IllegalArgumentException if one is not valid
   */
  public AllowedClasses(String patterns) {
    String own = patterns.strip().replaceAll("\\s*[,;]\\s*", ";");
    this.patterns = ObjectInputFilter.Config.createFilter(own + ";" + JDK_VALUES + ";!*");
  }

  Check checkOf(int bodyLength) {
    return new Check(bodyLength);
  }

  /** Filters one read, and remembers what it refused. */
  final class Check implements ObjectInputFilter {
    private long slotsLeft;
    private @Nullable String refusal;

    private Check(int bodyLength) {
      // A hash table has a few slots for each entry, and an entry takes at least a byte.
      this.slotsLeft = 1_024 + 4L * bodyLength;
    }

    @Override
    public Status checkInput(FilterInfo info) {
      slotsLeft -= Math.max(0, info.arrayLength());
      if (info.depth() > MAX_DEPTH || slotsLeft < 0) {
        refusal =
            "The object nests over "
                + MAX_DEPTH
                + " deep, or claims arrays larger than the message";
        return Status.REJECTED;
      }
      Status status = patterns.checkInput(info);
      if (status == Status.REJECTED && info.serialClass() != null) {
        refusal =
            "The class %s is not allowed in an ObjectMessage. If you trust it, add it to the setting LEVERET_JMS_ALLOWED_CLASSES (jmsAllowedClasses)."
                .formatted(info.serialClass().getTypeName());
      }
      return status;
    }

    @Nullable String refusal() {
      return refusal;
    }
  }
}
