package io.leveret.broker.tls;

import static io.leveret.broker.settings.Setting.TLS_CA;
import static io.leveret.broker.settings.Setting.TLS_CERTIFICATE;
import static io.leveret.broker.settings.Setting.TLS_CLIENT_AUTH;
import static io.leveret.broker.settings.Setting.TLS_KEY;
import static io.leveret.broker.settings.Setting.TLS_KEYSTORE;
import static io.leveret.broker.settings.Setting.TLS_LOGIN_FROM;
import static io.leveret.broker.settings.Setting.TLS_TRUSTSTORE;
import static java.lang.System.Logger.Level.WARNING;

import io.leveret.broker.settings.Setting;
import io.leveret.broker.settings.Settings;
import io.leveret.broker.settings.StartupException;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.TrustManagerFactory;
import javax.security.auth.x500.X500Principal;

/** The broker's side of TLS. */
public final class ServerTls {
  private static final System.Logger LOG = System.getLogger(ServerTls.class.getName());

  /** RabbitMQ's names for the parts of a subject that Java would show as numbers. */
  private static final Map<String, String> ATTRIBUTES =
      Map.of(
          "1.2.840.113549.1.9.1", "EMAILADDRESS",
          "2.5.4.4", "SN",
          "2.5.4.12", "TITLE",
          "2.5.4.42", "GIVENNAME",
          "2.5.4.43", "INITIALS",
          "2.5.4.44", "GENERATIONQUALIFIER",
          "2.5.4.46", "DNQUALIFIER",
          "2.5.4.65", "PSEUDONYM");

  /** Java also offers CBC, and key exchanges whose traffic a later theft of the key opens. */
  private static final Pattern SOUND_CIPHER =
      Pattern.compile("TLS_((EC)?DHE_\\w+_WITH_)?(AES_\\d+_GCM|CHACHA20)_\\w+");

  private final SSLContext context;
  private final String clientAuth;
  private final boolean byCommonName;

  private ServerTls(TlsFiles files) {
    List<Certificate> authorities = files.authorities();
    this.clientAuth =
        files.settings().find(TLS_CLIENT_AUTH).orElse(authorities.isEmpty() ? "none" : "required");
    if (authorities.isEmpty() && !clientAuth.equals("none")) {
      throw new StartupException(
          "%s is '%s', but no authority is trusted. Set %s or %s."
              .formatted(TLS_CLIENT_AUTH, clientAuth, TLS_CA, TLS_TRUSTSTORE));
    }
    this.byCommonName = files.settings().get(TLS_LOGIN_FROM).equals("common_name");
    try {
      this.context = context(files.keys(), authorities);
    } catch (GeneralSecurityException | IOException e) {
      throw new StartupException("Cannot set up TLS: " + e.getMessage(), e);
    }
  }

  /**
   * Reads the TLS settings and their files. It gives nothing if TLS is not set up.
   *
   * @throws StartupException if it is set up wrongly, or only in part
   */
  public static Optional<ServerTls> from(Settings settings) {
    TlsFiles files = new TlsFiles(settings);
    if (files.has(TLS_KEYSTORE) && (files.has(TLS_CERTIFICATE) || files.has(TLS_KEY))) {
      throw new StartupException(
          "Set either %s, or %s and %s, but not both."
              .formatted(TLS_KEYSTORE, TLS_CERTIFICATE, TLS_KEY));
    } else if (files.has(TLS_KEYSTORE) || files.has(TLS_CERTIFICATE)) {
      return Optional.of(new ServerTls(files));
    }
    for (Setting<?> setting : List.of(TLS_KEY, TLS_CA, TLS_TRUSTSTORE, TLS_CLIENT_AUTH)) {
      if (files.has(setting)) {
        throw new StartupException(
            "%s is set, but TLS has no certificate. Set %s or %s."
                .formatted(setting, TLS_CERTIFICATE, TLS_KEYSTORE));
      }
    }
    return Optional.empty();
  }

  /** Makes the engine for one client. */
  public SSLEngine newEngine() {
    SSLEngine engine = context.createSSLEngine();
    engine.setUseClientMode(false);
    engine.setEnabledProtocols(new String[] {"TLSv1.3", "TLSv1.2"});
    engine.setEnabledCipherSuites(
        Stream.of(engine.getEnabledCipherSuites())
            .filter(SOUND_CIPHER.asMatchPredicate())
            .toArray(String[]::new));
    if (clientAuth.equals("required")) {
      engine.setNeedClientAuth(true);
    } else {
      engine.setWantClientAuth(clientAuth.equals("optional"));
    }
    return engine;
  }

  /** Returns the user name in the client's verified certificate, if it showed one. */
  public Optional<String> certifiedUser(SSLSession session) {
    try {
      X500Principal subject = (X500Principal) session.getPeerPrincipal();
      String name = subject.getName(X500Principal.RFC2253, ATTRIBUTES);
      return Optional.of(byCommonName ? commonNames(name) : name);
    } catch (SSLPeerUnverifiedException | InvalidNameException none) {
      return Optional.empty();
    }
  }

  private static String commonNames(String subject) throws InvalidNameException {
    return new LdapName(subject)
        .getRdns().stream()
            .filter(part -> part.getType().equals("CN"))
            .map(part -> part.getValue().toString())
            .collect(Collectors.joining(","));
  }

  private static SSLContext context(
      List<KeyStore.PrivateKeyEntry> keys, List<Certificate> authorities)
      throws GeneralSecurityException, IOException {
    char[] none = {};
    KeyStore own = emptyStore();
    for (KeyStore.PrivateKeyEntry key : keys) {
      warnIfNotValid((X509Certificate) key.getCertificate());
      own.setKeyEntry("key-" + own.size(), key.getPrivateKey(), none, key.getCertificateChain());
    }
    KeyManagerFactory keyManagers = KeyManagerFactory.getInstance("SunX509");
    keyManagers.init(own, none);
    // Never the JVM's own authorities: anyone can buy a certificate from those.
    KeyStore trusted = emptyStore();
    for (Certificate authority : authorities) {
      trusted.setCertificateEntry("authority-" + trusted.size(), authority);
    }
    TrustManagerFactory trustManagers = TrustManagerFactory.getInstance("PKIX");
    trustManagers.init(trusted);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keyManagers.getKeyManagers(), trustManagers.getTrustManagers(), null);
    return context;
  }

  private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    return store;
  }

  /** Refusing to start would stop the clients that do not use TLS too. */
  private static void warnIfNotValid(X509Certificate certificate) {
    try {
      certificate.checkValidity();
    } catch (CertificateException e) {
      LOG.log(
          WARNING,
          "Clients will refuse the TLS certificate of %s: it is valid from %s to %s"
              .formatted(
                  certificate.getSubjectX500Principal(),
                  certificate.getNotBefore().toInstant(),
                  certificate.getNotAfter().toInstant()));
    }
  }
}
