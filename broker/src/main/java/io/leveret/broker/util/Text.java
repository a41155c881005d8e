package io.leveret.broker.util;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Keeps users' text harmless where it is shown. */
public final class Text {
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");

  private Text() {}

  /** Escapes control characters, so that a name cannot forge a log line or drive a terminal. */
  public static String printable(@Nullable String text) {
    return CONTROL
        .matcher(String.valueOf(text))
        .replaceAll(found -> "\\\\x%02x".formatted((int) found.group().charAt(0)));
  }
}
