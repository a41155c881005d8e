package io.leveret.broker.tls;

import static io.leveret.broker.settings.Setting.TLS_CA;
import static io.leveret.broker.settings.Setting.TLS_CERTIFICATE;
import static io.leveret.broker.settings.Setting.TLS_KEY;
import static io.leveret.broker.settings.Setting.TLS_KEYSTORE;
import static io.leveret.broker.settings.Setting.TLS_PASSWORD;
import static io.leveret.broker.settings.Setting.TLS_TRUSTSTORE;

import io.leveret.broker.settings.Setting;
import io.leveret.broker.settings.Settings;
import io.leveret.broker.settings.StartupException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.UnrecoverableKeyException;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Reads the files that the settings name. A failure names the setting, the file and the cause. */
record TlsFiles(Settings settings) {
  private static final int MAX_FILE_BYTES = 8 << 20;

  private interface Parser<T> {
    T parse(byte[] file) throws GeneralSecurityException;
  }

  boolean has(Setting<?> setting) {
    return settings.find(setting).isPresent();
  }

  /** Returns the broker's keys, each with its chain. */
  List<KeyStore.PrivateKeyEntry> keys() {
    if (has(TLS_KEYSTORE)) {
      return read(TLS_KEYSTORE, file -> keysIn(store(file)));
    }
    List<X509Certificate> certificates = read(TLS_CERTIFICATE, Pem::certificates);
    return read(
        has(TLS_KEY) ? TLS_KEY : TLS_CERTIFICATE,
        file -> {
          PrivateKey key = PemKeys.read(file, password());
          return List.of(new KeyStore.PrivateKeyEntry(key, Chains.of(key, certificates)));
        });
  }

  /** Returns the authorities whose client certificates are accepted. */
  List<Certificate> authorities() {
    List<Certificate> all = new ArrayList<>();
    if (has(TLS_CA)) {
      all.addAll(read(TLS_CA, Pem::certificates));
    }
    if (has(TLS_TRUSTSTORE)) {
      all.addAll(read(TLS_TRUSTSTORE, file -> trustedIn(store(file))));
    }
    return all;
  }

  private List<KeyStore.PrivateKeyEntry> keysIn(KeyStore store) throws GeneralSecurityException {
    List<KeyStore.PrivateKeyEntry> keys = new ArrayList<>();
    for (String alias : Collections.list(store.aliases())) {
      if (store.getCertificateChain(alias) != null
          && store.getKey(alias, password().toCharArray()) instanceof PrivateKey key) {
        keys.add(new KeyStore.PrivateKeyEntry(key, store.getCertificateChain(alias)));
      }
    }
    if (keys.isEmpty()) {
      throw new GeneralSecurityException("it holds no private key with a certificate");
    }
    return keys;
  }

  private static List<Certificate> trustedIn(KeyStore store) throws GeneralSecurityException {
    List<Certificate> trusted = new ArrayList<>();
    for (String alias : Collections.list(store.aliases())) {
      if (store.isCertificateEntry(alias)) {
        trusted.add(store.getCertificate(alias));
      }
    }
    if (trusted.isEmpty()) {
      throw new GeneralSecurityException(
          "it holds no trusted certificate; add one with 'keytool -importcert', or use " + TLS_CA);
    }
    return trusted;
  }

  private KeyStore store(byte[] file) throws GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("PKCS12");
    try {
      store.load(new ByteArrayInputStream(file), password().toCharArray());
      return store;
    } catch (IOException e) {
      throw new GeneralSecurityException(
          e.getCause() instanceof UnrecoverableKeyException
              ? TLS_PASSWORD + " does not open it (on Java 17, only a password in ASCII can)"
              : "it is not a PKCS#12 file");
    }
  }

  private String password() {
    return settings.find(TLS_PASSWORD).orElse("");
  }

  private <T> T read(Setting<Path> setting, Parser<T> parser) {
    Path path = settings.get(setting);
    try (InputStream in = Files.newInputStream(path)) {
      byte[] file = in.readNBytes(MAX_FILE_BYTES + 1);
      if (file.length > MAX_FILE_BYTES) {
        throw new IOException("it is larger than " + (MAX_FILE_BYTES >> 20) + " MiB");
      }
      return parser.parse(file);
    } catch (IOException | GeneralSecurityException e) {
      String cause =
          e instanceof NoSuchFileException
              ? "there is no such file"
              : e instanceof AccessDeniedException ? "this user may not read it" : e.getMessage();
      throw new StartupException("Cannot use %s (%s): %s.".formatted(path, setting, cause));
    }
  }
}
