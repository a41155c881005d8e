package io.leveret.broker.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import java.util.stream.Stream;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** A salted hash of a password. Thread-safe. Bad input throws IllegalArgumentException. */
public final class PasswordHash {
  static final int MAX_PASSWORD_LENGTH = 1024;
  private static final int ITERATIONS = 210_000;
  private static final SecureRandom RANDOM = new SecureRandom();

  /** For a user who logs in by certificate only. No password matches it. */
  public static final PasswordHash NONE = new PasswordHash(Scheme.SHA256, new byte[0], new byte[0]);

  /** Costs what a real hash costs, and matches nothing. */
  static final PasswordHash DECOY = new PasswordHash(Scheme.PBKDF2, random(16), new byte[0]);

  private enum Scheme {
    PBKDF2("leveret_password_hashing_pbkdf2_sha512", "PBKDF2WithHmacSHA512", 16, 64),
    SHA256("rabbit_password_hashing_sha256", "SHA-256", 4, 32),
    SHA512("rabbit_password_hashing_sha512", "SHA-512", 4, 64),
    MD5("rabbit_password_hashing_md5", "MD5", 4, 16);

    final String exportedName;
    final String javaName;
    final int saltBytes;
    final int hashBytes;

    Scheme(String exportedName, String javaName, int saltBytes, int hashBytes) {
      this.exportedName = exportedName;
      this.javaName = javaName;
      this.saltBytes = saltBytes;
      this.hashBytes = hashBytes;
    }

    byte[] hash(byte[] salt, String password) {
      try {
        if (this == PBKDF2) {
          return SecretKeyFactory.getInstance(javaName)
              .generateSecret(
                  new PBEKeySpec(password.toCharArray(), salt, ITERATIONS, hashBytes * Byte.SIZE))
              .getEncoded();
        }
        MessageDigest digest = MessageDigest.getInstance(javaName);
        digest.update(salt);
        return digest.digest(password.getBytes(UTF_8));
      } catch (GeneralSecurityException e) {
        throw new IllegalStateException("this JVM cannot compute " + javaName, e);
      }
    }
  }

  private final Scheme scheme;
  private final byte[] salt;
  private final byte[] hash;

  /** The verified password is remembered as a digest under this key. Neither is ever stored. */
  private final byte[] memoryKey = random(32);

  private volatile byte[] remembered = {};

  private PasswordHash(Scheme scheme, byte[] salt, byte[] hash) {
    this.scheme = scheme;
    this.salt = salt;
    this.hash = hash;
  }

  /** Hashes a password. This is slow on purpose, so keep it off event loops. */
  public static PasswordHash of(String password) {
    return create(Scheme.PBKDF2, password);
  }

  /** Hashes a password that everyone knows, and so is not worth a slow hash. */
  public static PasswordHash ofPublic(String password) {
    return create(Scheme.SHA256, password);
  }

  /**
   * Takes a hash from an export.
   *
   * @param algorithm its {@code hashing_algorithm}, such as {@code rabbit_password_hashing_sha256}
   * @param encoded its {@code password_hash}; empty for no password
   */
  public static PasswordHash imported(String algorithm, String encoded) {
    Scheme scheme =
        Stream.of(Scheme.values())
            .filter(known -> known.exportedName.equals(algorithm))
            .findAny()
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "the hashing algorithm '%s' is none of %s"
                            .formatted(
                                algorithm,
                                Stream.of(Scheme.values()).map(s -> s.exportedName).toList())));
    if (encoded.isEmpty()) {
      return NONE;
    }
    byte[] bytes = Base64.getDecoder().decode(encoded);
    if (bytes.length != scheme.saltBytes + scheme.hashBytes) {
      throw new IllegalArgumentException(
          "the password hash has %d bytes, and one of %s has %d"
              .formatted(bytes.length, algorithm, scheme.saltBytes + scheme.hashBytes));
    }
    return new PasswordHash(
        scheme,
        Arrays.copyOf(bytes, scheme.saltBytes),
        Arrays.copyOfRange(bytes, scheme.saltBytes, bytes.length));
  }

  public String algorithm() {
    return scheme.exportedName;
  }

  /** Returns salt and hash in Base64, for the journal and for exports. It is a secret. */
  public String encoded() {
    byte[] bytes = Arrays.copyOf(salt, salt.length + hash.length);
    System.arraycopy(hash, 0, bytes, salt.length, hash.length);
    return Base64.getEncoder().encodeToString(bytes);
  }

  /** Tells within microseconds whether the password is known to be right. It may be, if not. */
  boolean recognizes(String password) {
    return scheme == Scheme.PBKDF2
        ? MessageDigest.isEqual(fingerprint(password), remembered)
        : MessageDigest.isEqual(scheme.hash(salt, password), hash);
  }

  /** Checks a password. Every refusal takes one slow hash, so that its time tells nothing. */
  boolean verify(String password) {
    if (recognizes(password)) {
      return true;
    } else if (scheme != Scheme.PBKDF2) {
      return DECOY.verify(password);
    }
    boolean right = MessageDigest.isEqual(scheme.hash(salt, password), hash);
    if (right) {
      remembered = fingerprint(password);
    }
    return right;
  }

  @Override
  public String toString() {
    return hash.length == 0 ? "no password" : algorithm();
  }

  /** Tells passwords apart, under a key that only this hash has. */
  byte[] fingerprint(String password) {
    return Scheme.SHA256.hash(memoryKey, password);
  }

  private static PasswordHash create(Scheme scheme, String password) {
    if (password.isEmpty() || password.length() > MAX_PASSWORD_LENGTH) {
      throw new IllegalArgumentException(
          "a password must have from 1 to " + MAX_PASSWORD_LENGTH + " characters");
    }
    byte[] salt = random(scheme.saltBytes);
    PasswordHash created = new PasswordHash(scheme, salt, scheme.hash(salt, password));
    created.remembered = created.fingerprint(password);
    return created;
  }

  private static byte[] random(int length) {
    byte[] bytes = new byte[length];
    RANDOM.nextBytes(bytes);
    return bytes;
  }
}
