package io.leveret.broker.tls;

import io.leveret.broker.settings.Setting;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.security.interfaces.RSAKey;
import java.util.ArrayList;
import java.util.List;

/** Matches a private key with its certificates. */
final class Chains {
  private Chains() {}

  /** Returns the key's certificate and then its issuers, whatever order they came in. */
  static X509Certificate[] of(PrivateKey key, List<X509Certificate> certificates)
      throws GeneralSecurityException {
    List<X509Certificate> chain = new ArrayList<>();
    X509Certificate next =
        certificates.stream().filter(one -> fits(key, one)).findFirst().orElse(null);
    if (next == null) {
      throw new GeneralSecurityException(
          "the key belongs to no certificate in " + Setting.TLS_CERTIFICATE);
    }
    while (next != null) {
      X509Certificate last = next;
      chain.add(last);
      next =
          certificates.stream()
              .filter(one -> issued(one, last))
              .filter(one -> !chain.contains(one))
              .findFirst()
              .orElse(null);
    }
    return chain.toArray(X509Certificate[]::new);
  }

  /** The name alone does not tell: a renewed authority keeps it. */
  private static boolean issued(X509Certificate issuer, X509Certificate certificate) {
    try {
      certificate.verify(issuer.getPublicKey());
      return issuer.getSubjectX500Principal().equals(certificate.getIssuerX500Principal());
    } catch (GeneralSecurityException notByThatKey) {
      return false;
    }
  }

  private static boolean fits(PrivateKey key, X509Certificate certificate) {
    if (key instanceof RSAKey rsa) {
      return certificate.getPublicKey() instanceof RSAKey other
          && rsa.getModulus().equals(other.getModulus());
    }
    try {
      Signature signature =
          Signature.getInstance(key.getAlgorithm().equals("EC") ? "SHA256withECDSA" : "EdDSA");
      signature.initSign(key);
      signature.update(certificate.getEncoded());
      byte[] signed = signature.sign();
      signature.initVerify(certificate.getPublicKey());
      signature.update(certificate.getEncoded());
      return signature.verify(signed);
    } catch (GeneralSecurityException ofAnotherType) {
      return false;
    }
  }
}
