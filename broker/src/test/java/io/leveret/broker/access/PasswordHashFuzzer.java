package io.leveret.broker.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;

/** Takes an algorithm and a hash. What is accepted must come back from the journal. */
public final class PasswordHashFuzzer {
  public static final List<String> SEEDS =
      List.of(
          "rabbit_password_hashing_md5 kI3GChNpte2FApYFXScl+0dIluk=",
          "rabbit_password_hashing_sha256 kI3GCqW5JLMJa4iX1lo7X4D6XbYqlLgxIs30+P6tENUV2POR");

  private PasswordHashFuzzer() {}

  public static void fuzzerTestOneInput(byte[] data) {
    String[] words = (new String(data, UTF_8) + " ").split(" ", 3);
    PasswordHash hash;
    try {
      hash = PasswordHash.imported(words[0], words[1]);
    } catch (IllegalArgumentException refused) {
      return;
    }
    assertThat(hash.recognizes("another")).isFalse();
    assertThat(PasswordHash.imported(hash.algorithm(), hash.encoded()).encoded())
        .isEqualTo(hash.encoded());
  }
}
