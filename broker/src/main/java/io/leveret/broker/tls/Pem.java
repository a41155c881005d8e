package io.leveret.broker.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One block of a PEM file. Text between blocks and white space within them mean nothing. */
final class Pem {
  private static final Pattern BLOCK =
      Pattern.compile(
          "-----BEGIN ([A-Z0-9 ]+)-----([^-]*+(?:-(?!----)[^-]*+)*+)(-----END \\1-----)?");
  private static final Pattern HEADER = Pattern.compile("(Proc-Type|DEK-Info): *(\\S+)");

  final String label;
  private final String body;

  private Pem(String label, String body) {
    this.label = label;
    this.body = body;
  }

  static List<Pem> blocks(byte[] file) throws GeneralSecurityException {
    List<Pem> blocks = new ArrayList<>();
    for (Matcher found = BLOCK.matcher(new String(file, ISO_8859_1)); found.find(); ) {
      if (found.group(3) == null) {
        throw new GeneralSecurityException("a " + found.group(1) + " block has no END line");
      }
      blocks.add(new Pem(found.group(1), found.group(2)));
    }
    return blocks;
  }

  /** Returns the certificates in a file, of which there is at least one. */
  static List<X509Certificate> certificates(byte[] file) throws GeneralSecurityException {
    CertificateFactory factory = CertificateFactory.getInstance("X.509");
    List<X509Certificate> certificates = new ArrayList<>();
    for (Pem block : blocks(file)) {
      if (block.label.equals("CERTIFICATE")) {
        certificates.add(
            (X509Certificate) factory.generateCertificate(new ByteArrayInputStream(block.bytes())));
      }
    }
    if (certificates.isEmpty()) {
      throw missing("CERTIFICATE");
    }
    return certificates;
  }

  static GeneralSecurityException missing(String label) {
    return new GeneralSecurityException(
        "it has no line '-----BEGIN %s-----'; it must be PEM, saved as ASCII or UTF-8"
            .formatted(label));
  }

  byte[] bytes() throws GeneralSecurityException {
    try {
      return Base64.getDecoder().decode(HEADER.matcher(body).replaceAll("").replaceAll("\\s", ""));
    } catch (IllegalArgumentException e) {
      throw new GeneralSecurityException("a " + label + " block is not valid Base64");
    }
  }

  /** Returns the cipher and IV of a key that is encrypted in OpenSSL's traditional way. */
  @Nullable String dekInfo() {
    return HEADER
        .matcher(body)
        .results()
        .filter(header -> header.group(1).equals("DEK-Info"))
        .map(header -> header.group(2))
        .findAny()
        .orElse(null);
  }
}
