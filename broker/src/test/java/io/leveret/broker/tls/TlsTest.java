package io.leveret.broker.tls;

import static io.leveret.broker.testing.Accounts.allowAll;
import static io.leveret.broker.tls.Certificates.PASSWORD;
import static io.leveret.broker.tls.Certificates.block;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.DefaultSaslConfig;
import io.leveret.broker.access.PasswordHash;
import io.leveret.broker.access.User;
import io.leveret.broker.admin.Edit;
import io.leveret.broker.settings.Settings;
import io.leveret.broker.settings.StartupException;
import io.leveret.broker.testing.TestBroker;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.AlgorithmParameters;
import java.security.MessageDigest;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import javax.crypto.Cipher;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TlsTest {
  private static Certificates made;

  @RegisterExtension final TestBroker broker = new TestBroker().with("amqp.tls.port", "0");

  @BeforeAll
  static void makeCertificates(@TempDir Path folder) throws Exception {
    made = new Certificates(folder);
  }

  @ParameterizedTest
  @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
  void messagesCrossTlsFromAKeystore(String protocol) throws Exception {
    assertThat(broker.broker().amqpTlsAddress()).isEmpty();
    withKeystore().restart();

    assertWorks(client(protocol, null));
  }

  @ParameterizedTest
  @ValueSource(strings = {"rsa", "ec", "ed"})
  void pemIsReadAsPeopleSaveIt(String server) throws Exception {
    String bundle =
        "\uFEFF"
            + made.pem("issuer")
            + "Bag Attributes\n    friendlyName: büro\n# renewed -- yearly\n"
            + made.keyPem(server).replace("\n", " \n  ")
            + made.pem("stranger", server).strip();
    broker.with("tls.certificate", made.save(bundle.replace("\n", "\r\n"))).restart();

    assertWorks(client("TLS", null));
  }

  @Test
  void everyFormOfAKeyGivesTheSameKey() throws Exception {
    PrivateKey rsa = made.key("rsa");
    byte[] pkcs1 = Der.read(rsa.getEncoded()).part(2).content;
    assertThat(read(block("RSA PRIVATE KEY", "", pkcs1))).isEqualTo(rsa);
    assertThat(read(traditionallyEncrypted(pkcs1))).isEqualTo(rsa);
    assertThat(read(encrypted(rsa))).isEqualTo(rsa);

    Der ec = Der.read(made.key("ec").getEncoded());
    Der bare = Der.read(ec.part(2).content);
    byte[] curve = ec.part(1).part(1).encoded();
    byte[] sec1 = Der.sequence(bare.part(0), bare.part(1), new Der(0xa0, curve)).encoded();
    PrivateKey read = read(block("EC PARAMETERS", "", curve) + block("EC PRIVATE KEY", "", sec1));
    assertThat(Chains.of(read, Pem.certificates(made.pem("issuer", "ec").getBytes(UTF_8))))
        .containsExactly(
            Pem.certificates(made.pem("ec", "issuer").getBytes(UTF_8))
                .toArray(X509Certificate[]::new));
  }

  @Test
  void anAuthorityMakesClientCertificatesRequired() throws Exception {
    withKeystore().with("tls.ca", made.save(made.pem("root"))).restart();

    assertThatThrownBy(client("TLS", null)::newConnection).isInstanceOf(IOException.class);
    assertThatThrownBy(client("TLS", "stranger")::newConnection).isInstanceOf(IOException.class);
    assertWorks(client("TLS", "client"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"distinguished_name", "common_name"})
  void externalLogsInTheUserThatTheCertificateNames(String from) throws Exception {
    withKeystore()
        .with("tls.truststore", made.save(made.truststore()))
        .with("tls.client.auth", "optional")
        .with("tls.login.from", from)
        .restart();
    ConnectionFactory certified = client("TLS", "client");
    certified.setSaslConfig(DefaultSaslConfig.EXTERNAL);
    assertThatThrownBy(certified::newConnection)
        .isInstanceOf(AuthenticationFailureException.class)
        .hasMessageContaining("mechanism EXTERNAL.");

    String name = from.equals("common_name") ? "shop" : Certificates.CLIENT;
    Edit user = new Edit.PutUser(new User(name, PasswordHash.NONE, List.of()));
    broker.broker().administration().apply(user, allowAll(name, "/")).join();
    assertWorks(certified);

    ConnectionFactory anonymous = client("TLS", null);
    assertWorks(anonymous);
    anonymous.setSaslConfig(DefaultSaslConfig.EXTERNAL);
    assertThatThrownBy(anonymous::newConnection)
        .hasMessageContaining("No compatible authentication mechanism");
  }

  @Test
  void theManagementPortSpeaksHttpsAndAsksForNoCertificate() throws Exception {
    withKeystore()
        .with("tls.ca", made.save(made.pem("root")))
        .with("management.tls", "true")
        .restart();
    URI whoami = URI.create(broker.broker().managementUri() + "/api/whoami");
    HttpRequest request =
        HttpRequest.newBuilder(whoami).header("authorization", "Basic Z3Vlc3Q6Z3Vlc3Q=").build();
    HttpClient client = HttpClient.newBuilder().sslContext(made.client("TLS", null)).build();

    assertThat(whoami).hasScheme("https");
    assertThat(client.send(request, HttpResponse.BodyHandlers.ofString()).body()).contains("guest");
  }

  @Test
  void onlyCiphersWithForwardSecrecyAndBuiltInIntegrityAreOffered() throws Exception {
    Settings settings =
        Settings.load(Map.of("tls.certificate", made.save(made.pem("rsa") + made.keyPem("rsa"))));

    assertThat(ServerTls.from(settings).orElseThrow().newEngine().getEnabledCipherSuites())
        .contains("TLS_AES_128_GCM_SHA256", "TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384")
        .noneMatch(name -> name.contains("CBC") || name.matches("TLS_(RSA|ECDH)_.*"));
  }

  @Test
  void aPlainClientOnTheTlsPortIsTurnedAway() throws Exception {
    withKeystore().restart();

    assertThatThrownBy(TestBroker.factory(tlsPort())::newConnection)
        .isInstanceOf(IOException.class);
    assertWorks(client("TLS", null));
  }

  @Test
  void aBadSetUpNamesItsCause() throws Exception {
    String chain = made.save(made.pem("rsa", "issuer"));
    String locked = made.save(encrypted(made.key("rsa")));
    String store = made.save(made.keystore("rsa"));
    String certificate = "tls.certificate";

    assertFails(
        Map.of(certificate, chain + "x"), "(LEVERET_TLS_CERTIFICATE): there is no such file");
    assertFails(Map.of(certificate, chain), "no line '-----BEGIN PRIVATE KEY-----'");
    assertFails(Map.of(certificate, store), "no line '-----BEGIN CERTIFICATE-----'");
    assertFails(Map.of(certificate, made.save(made.pem("rsa").substring(0, 300))), "no END line");
    assertFails(
        Map.of(certificate, chain, "tls.key", made.save(made.keyPem("ec"))),
        "belongs to no certificate");
    assertFails(Map.of(certificate, chain, "tls.key", locked), "LEVERET_TLS_PASSWORD is not set");
    assertFails(
        Map.of(certificate, chain, "tls.key", locked, "tls.password", "wrong-secret"),
        "does not decrypt");
    assertFails(Map.of("tls.keystore", store, "tls.password", "wrong-secret"), "does not open it");
    assertFails(Map.of("tls.keystore", chain), "not a PKCS#12 file");
    assertFails(Map.of("tls.keystore", store, certificate, chain), "not both");
    assertFails(Map.of("tls.keystore", store, "tls.client.auth", "required"), "no authority");
    assertFails(Map.of("tls.ca", chain), "TLS has no certificate");
  }

  private static void assertFails(Map<String, String> settings, String cause) {
    assertThatThrownBy(() -> ServerTls.from(Settings.load(settings)))
        .isInstanceOf(StartupException.class)
        .hasMessageContaining(cause)
        .hasMessageNotContaining("secret");
  }

  private static void assertWorks(ConnectionFactory factory) throws Exception {
    byte[] body = new byte[3 << 20];
    new Random(1).nextBytes(body);
    try (Connection connection = factory.newConnection()) {
      Channel channel = connection.createChannel();
      String queue = channel.queueDeclare().getQueue();
      channel.basicPublish("", queue, null, body);
      assertThat(Arrays.mismatch(channel.basicGet(queue, true).getBody(), body)).isEqualTo(-1);
    }
  }

  private TestBroker withKeystore() throws Exception {
    return broker
        .with("tls.keystore", made.save(made.keystore("rsa")))
        .with("tls.password", PASSWORD);
  }

  private int tlsPort() {
    return broker.broker().amqpTlsAddress().orElseThrow().getPort();
  }

  private ConnectionFactory client(String protocol, String alias) throws Exception {
    ConnectionFactory factory = TestBroker.factory(tlsPort());
    factory.useSslProtocol(made.client(protocol, alias));
    factory.enableHostnameVerification();
    return factory;
  }

  private static PrivateKey read(String pem) throws Exception {
    return PemKeys.read(pem.replace("\n", "\r\n").getBytes(UTF_8), PASSWORD);
  }

  private static String encrypted(PrivateKey key) throws Exception {
    String scheme = "PBEWithHmacSHA256AndAES_256";
    Cipher cipher = Cipher.getInstance(scheme);
    cipher.init(
        Cipher.ENCRYPT_MODE,
        SecretKeyFactory.getInstance(scheme)
            .generateSecret(new PBEKeySpec(PASSWORD.toCharArray())));
    byte[] data = cipher.doFinal(key.getEncoded());
    AlgorithmParameters parameters = cipher.getParameters();
    Der algorithm = Der.sequence(Der.oid("2a864886f70d01050d"), Der.read(parameters.getEncoded()));
    return block(
        "ENCRYPTED PRIVATE KEY", "", Der.sequence(algorithm, new Der(Der.OCTETS, data)).encoded());
  }

  private static String traditionallyEncrypted(byte[] pkcs1) throws Exception {
    MessageDigest md5 = MessageDigest.getInstance("MD5");
    md5.update(PASSWORD.getBytes(UTF_8));
    Cipher cipher = Cipher.getInstance("AES/CBC/PKCS5Padding");
    cipher.init(
        Cipher.ENCRYPT_MODE,
        new SecretKeySpec(md5.digest(new byte[8]), "AES"),
        new IvParameterSpec(new byte[16]));
    String headers = "Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC," + "0".repeat(32) + "\n\n";
    return block("RSA PRIVATE KEY", headers, cipher.doFinal(pkcs1));
  }
}
