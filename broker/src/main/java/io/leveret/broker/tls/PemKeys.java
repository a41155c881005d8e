package io.leveret.broker.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.broker.settings.Setting;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.MessageDigest;
import java.security.PrivateKey;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.crypto.BadPaddingException;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/** Reads PKCS#8, PKCS#1 and SEC 1 private keys, plain or encrypted. Object ids are in hex. */
final class PemKeys {
  private static final String RSA = "2a864886f70d010101";
  private static final String EC = "2a8648ce3d0201";
  private static final String PBES2 = "2a864886f70d01050d";
  private static final String PBKDF2 = "2a864886f70d01050c";
  private static final int MAX_ROUNDS = 2_000_000;
  private static final int EC_CURVE_TAG = 0xa0;
  private static final Map<String, String> KEY_TYPES =
      Map.of(
          RSA,
          "RSA",
          EC,
          "EC",
          "2a864886f70d01010a",
          "RSASSA-PSS",
          "2b6570",
          "Ed25519",
          "2b6571",
          "Ed448");
  private static final Map<String, String> HMACS =
      Map.of(
          "2a864886f70d0207", "SHA1",
          "2a864886f70d0209", "SHA256",
          "2a864886f70d020a", "SHA384",
          "2a864886f70d020b", "SHA512");

  private enum Encryption {
    AES_128_CBC("608648016503040102", "AES", 16),
    AES_192_CBC("608648016503040116", "AES", 24),
    AES_256_CBC("60864801650304012a", "AES", 32),
    DES_EDE3_CBC("2a864886f70d0307", "DESede", 24);

    final String oid;
    final String algorithm;
    final int keyBytes;

    Encryption(String oid, String algorithm, int keyBytes) {
      this.oid = oid;
      this.algorithm = algorithm;
      this.keyBytes = keyBytes;
    }

    static Encryption of(String nameOrOid) throws GeneralSecurityException {
      return Stream.of(values())
          .filter(
              one -> one.oid.equals(nameOrOid) || one.name().equals(nameOrOid.replace('-', '_')))
          .findAny()
          .orElseThrow(PemKeys::unsupported);
    }

    byte[] decrypt(byte[] key, byte[] iv, byte[] data) throws GeneralSecurityException {
      Cipher cipher = Cipher.getInstance(algorithm + "/CBC/PKCS5Padding");
      cipher.init(
          Cipher.DECRYPT_MODE,
          new SecretKeySpec(key, 0, keyBytes, algorithm),
          new IvParameterSpec(iv));
      return cipher.doFinal(data);
    }
  }

  private PemKeys() {}

  /** Returns the first key in a file. The password is empty if there is none. */
  static PrivateKey read(byte[] file, String password) throws GeneralSecurityException {
    Pem block =
        Pem.blocks(file).stream()
            .filter(one -> one.label.endsWith("PRIVATE KEY"))
            .findFirst()
            .orElseThrow(() -> Pem.missing("PRIVATE KEY"));
    String dekInfo = block.dekInfo();
    boolean encrypted = dekInfo != null || block.label.startsWith("ENCRYPTED");
    if (encrypted && password.isEmpty()) {
      throw new GeneralSecurityException(
          "the key is encrypted, and " + Setting.TLS_PASSWORD + " is not set");
    }
    try {
      byte[] bytes = dekInfo == null ? block.bytes() : decrypt(block.bytes(), dekInfo, password);
      byte[] pkcs8 =
          switch (block.label) {
            case "PRIVATE KEY" -> bytes;
            case "ENCRYPTED PRIVATE KEY" -> decrypt(bytes, password);
            case "RSA PRIVATE KEY" -> wrap(Der.sequence(Der.oid(RSA)), bytes);
            case "EC PRIVATE KEY" -> wrap(Der.sequence(Der.oid(EC), curve(bytes)), bytes);
            default -> throw unsupported();
          };
      return KeyFactory.getInstance(known(KEY_TYPES, Der.read(pkcs8).part(1).part(0)))
          .generatePrivate(new PKCS8EncodedKeySpec(pkcs8));
    } catch (BadPaddingException | InvalidKeySpecException | IOException | RuntimeException e) {
      // A wrong password mostly spoils the padding, and otherwise what is inside.
      throw new GeneralSecurityException(
          encrypted ? Setting.TLS_PASSWORD + " does not decrypt the key" : "the key is damaged");
    }
  }

  private static Der curve(byte[] sec1) {
    return Der.read(sec1).parts().stream()
        .filter(part -> part.tag == EC_CURVE_TAG)
        .findAny()
        .orElseThrow()
        .part(0);
  }

  private static byte[] wrap(Der algorithm, byte[] key) {
    return Der.sequence(new Der(Der.INTEGER, new byte[1]), algorithm, new Der(Der.OCTETS, key))
        .encoded();
  }

  /** OpenSSL's traditional encryption derives its key by chaining MD5. */
  private static byte[] decrypt(byte[] data, String dekInfo, String password)
      throws GeneralSecurityException {
    int comma = dekInfo.indexOf(',');
    byte[] iv = HexFormat.of().parseHex(dekInfo.substring(comma + 1));
    MessageDigest md5 = MessageDigest.getInstance("MD5");
    byte[] key = new byte[2 * md5.getDigestLength()];
    for (int filled = 0; filled < key.length; filled += md5.getDigestLength()) {
      md5.update(key, 0, filled);
      md5.update(password.getBytes(UTF_8));
      md5.update(iv, 0, 8);
      md5.digest(key, filled, md5.getDigestLength());
    }
    return Encryption.of(dekInfo.substring(0, comma)).decrypt(key, iv, data);
  }

  private static byte[] decrypt(byte[] encrypted, String password)
      throws GeneralSecurityException, IOException {
    Der whole = Der.read(encrypted);
    if (!whole.part(0).part(0).hex().equals(PBES2)) {
      EncryptedPrivateKeyInfo info = new EncryptedPrivateKeyInfo(encrypted);
      return info.getKeySpec(
              SecretKeyFactory.getInstance(info.getAlgName())
                  .generateSecret(new PBEKeySpec(password.toCharArray())))
          .getEncoded();
    }
    // The JDK's own PBES2 lacks triple DES, which 'openssl req' uses.
    Der derivation = whole.part(0).part(1).part(0);
    Der cipher = whole.part(0).part(1).part(1);
    if (!derivation.part(0).hex().equals(PBKDF2)) {
      throw unsupported();
    }
    List<Der> parameters = derivation.part(1).parts();
    Der last = parameters.get(parameters.size() - 1);
    String hmac = last.tag == Der.SEQUENCE ? known(HMACS, last.part(0)) : "SHA1";
    Encryption encryption = Encryption.of(cipher.part(0).hex());
    int rounds = parameters.get(1).number();
    if (rounds > MAX_ROUNDS) {
      throw new GeneralSecurityException(
          "the key is encrypted with more than " + MAX_ROUNDS + " rounds");
    }
    PBEKeySpec spec =
        new PBEKeySpec(
            password.toCharArray(),
            parameters.get(0).content,
            rounds,
            encryption.keyBytes * Byte.SIZE);
    return encryption.decrypt(
        SecretKeyFactory.getInstance("PBKDF2WithHmac" + hmac).generateSecret(spec).getEncoded(),
        cipher.part(1).content,
        whole.part(1).content);
  }

  private static String known(Map<String, String> names, Der oid) throws GeneralSecurityException {
    String name = names.get(oid.hex());
    if (name == null) {
      throw unsupported();
    }
    return name;
  }

  private static GeneralSecurityException unsupported() {
    return new GeneralSecurityException(
        "the key is not an RSA, EC or EdDSA key that is plain or encrypted with AES or triple DES"
            + " (without scrypt); 'openssl pkcs8 -topk8' rewrites such a key in a form that can be read");
  }
}
