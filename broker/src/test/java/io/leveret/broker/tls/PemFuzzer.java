package io.leveret.broker.tls;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.List;

/** Reads bytes as a PEM file, and as the contents of each kind of block. No seed has a real key. */
public final class PemFuzzer {
  public static final List<String> SEEDS =
      List.of(
          der("MDECAQEEIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAABoAoGCCqGSM49AwEH"),
          der("MC4CAQAwBQYDK2VwBCIEIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"),
          der(
              "MGgwVAYJKoZIhvcNAQUNMEcwJgYJKoZIhvcNAQUMMBkECAAAAAAAAAAAAgECMAoGCCqGSIb3DQIJMB0GCWCGSAFlAwQBAgQQAAAAAAAAAAAAAAAAAAAAAAQQAAAAAAAAAAAAAAAAAAAAAA=="),
          "-----BEGIN EC PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00000000000000000000000000000000\n\nAAAAAAAAAAAAAAAAAAAAAA==\n-----END EC PRIVATE KEY-----\n");

  private PemFuzzer() {}

  public static void fuzzerTestOneInput(byte[] data) {
    read(data);
    for (String label :
        List.of(
            "PRIVATE KEY",
            "EC PRIVATE KEY",
            "RSA PRIVATE KEY",
            "ENCRYPTED PRIVATE KEY",
            "CERTIFICATE")) {
      read(Certificates.block(label, "", data).getBytes(UTF_8));
    }
  }

  private static void read(byte[] file) {
    try {
      Pem.certificates(file);
    } catch (GeneralSecurityException refused) {
      assertThat(refused.getMessage()).isNotBlank();
    }
    try {
      PemKeys.read(file, "password");
    } catch (GeneralSecurityException refused) {
      assertThat(refused.getMessage()).isNotBlank();
    }
  }

  private static String der(String base64) {
    return new String(Base64.getDecoder().decode(base64), StandardCharsets.ISO_8859_1);
  }
}
