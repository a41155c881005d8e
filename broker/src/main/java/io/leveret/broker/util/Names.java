package io.leveret.broker.util;

import java.security.SecureRandom;
import java.util.Base64;

/** Names that the broker chooses. */
public final class Names {
  private static final SecureRandom RANDOM = new SecureRandom();

  private Names() {}

  /** Returns the prefix, followed by 22 characters that nobody can guess. */
  public static String random(String prefix) {
    byte[] bytes = new byte[16];
    RANDOM.nextBytes(bytes);
    return prefix + Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }
}
