package io.leveret.broker.tls;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A root, an intermediate, three servers, a client and a stranger, all made by keytool. */
final class Certificates {
  static final String PASSWORD = "store-secret";
  static final String CLIENT = "CN=shop,O=Example\\, Inc.";

  private final Path folder;
  private final KeyStore all;

  Certificates(Path folder) throws Exception {
    this.folder = folder;
    generate("root", "CN=root", "EC", "-ext", "bc:c");
    generate("issuer", "CN=issuer", "EC", "-ext", "bc:c", "-signer", "root");
    generate(
        "rsa",
        "CN=rsa",
        "RSA",
        "-keysize",
        "2048",
        "-ext",
        "san=ip:127.0.0.1",
        "-signer",
        "issuer");
    generate("ec", "CN=ec", "EC", "-ext", "san=ip:127.0.0.1", "-signer", "issuer");
    generate("ed", "CN=ed", "Ed25519", "-ext", "san=ip:127.0.0.1", "-signer", "issuer");
    generate("client", CLIENT, "EC", "-signer", "root");
    // It claims the root as its issuer, or the client would not even offer it.
    generate("stranger", "CN=root", "EC");
    this.all = KeyStore.getInstance(folder.resolve("all.p12").toFile(), PASSWORD.toCharArray());
  }

  PrivateKey key(String alias) throws Exception {
    return (PrivateKey) all.getKey(alias, PASSWORD.toCharArray());
  }

  Certificate certificate(String alias) throws Exception {
    return all.getCertificate(alias);
  }

  String pem(String... aliases) throws Exception {
    StringBuilder text = new StringBuilder();
    for (String alias : aliases) {
      text.append(block("CERTIFICATE", "", certificate(alias).getEncoded()));
    }
    return text.toString();
  }

  String keyPem(String alias) throws Exception {
    return block("PRIVATE KEY", "", key(alias).getEncoded());
  }

  static String block(String label, String headers, byte[] bytes) {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(bytes);
    return "-----BEGIN %s-----\n%s%s\n-----END %s-----\n".formatted(label, headers, body, label);
  }

  String save(String text) throws Exception {
    return Files.writeString(Files.createTempFile(folder, "tls", ".pem"), text).toString();
  }

  String save(KeyStore store) throws Exception {
    Path file = Files.createTempFile(folder, "tls", ".p12");
    try (var out = Files.newOutputStream(file)) {
      store.store(out, PASSWORD.toCharArray());
    }
    return file.toString();
  }

  KeyStore keystore(String alias) throws Exception {
    KeyStore store = empty();
    store.setKeyEntry(alias, key(alias), PASSWORD.toCharArray(), all.getCertificateChain(alias));
    return store;
  }

  KeyStore truststore() throws Exception {
    KeyStore store = empty();
    store.setCertificateEntry("root", certificate("root"));
    return store;
  }

  /** Makes a client that trusts the root only, and shows a certificate unless the alias is null. */
  SSLContext client(String protocol, String alias) throws Exception {
    KeyManager[] keys = null;
    if (alias != null) {
      KeyManagerFactory factory = KeyManagerFactory.getInstance("SunX509");
      factory.init(keystore(alias), PASSWORD.toCharArray());
      keys = factory.getKeyManagers();
    }
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(truststore());
    SSLContext context = SSLContext.getInstance(protocol);
    context.init(keys, trust.getTrustManagers(), null);
    return context;
  }

  private static KeyStore empty() throws Exception {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    return store;
  }

  private void generate(String alias, String subject, String type, String... more)
      throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command.addAll(List.of("-genkeypair", "-keystore", "all.p12", "-storepass", PASSWORD));
    command.addAll(List.of("-alias", alias, "-dname", subject, "-keyalg", type));
    command.addAll(List.of(more));
    Process keytool =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
    String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
    assertThat(keytool.waitFor()).as(output).isZero();
  }
}
