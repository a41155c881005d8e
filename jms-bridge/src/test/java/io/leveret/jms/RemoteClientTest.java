package io.leveret.jms;

import static io.leveret.jms.DeliveryTest.drain;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.leveret.jms.client.LeveretInitialContextFactory;
import io.leveret.jms.client.RemoteConnectionFactory;
import io.leveret.jms.destination.LeveretQueue;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.Queue;
import jakarta.jms.TransactionRolledBackRuntimeException;
import java.io.File;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Hashtable;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.naming.NameNotFoundException;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class RemoteClientTest {
  @RegisterExtension final TestBroker broker = new TestBroker("");
  private final Queue queue = new LeveretQueue("q");

  @Test
  @SuppressWarnings({"JdkObsolete", "BanJNDI"})
  void jndiGivesFactoriesAndDestinations() throws Exception {
    Context jndi =
        new InitialContext(
            new Hashtable<>(
                Map.of(
                    Context.INITIAL_CONTEXT_FACTORY,
                    LeveretInitialContextFactory.class.getName(),
                    Context.PROVIDER_URL,
                    "amqp://guest:guest@127.0.0.1:" + broker.port() + "/%2F",
                    "queue.jms/Work",
                    "q",
                    "leveret.clientId",
                    "shop")));
    JMSContext jms =
        broker.closing(((ConnectionFactory) jndi.lookup("ConnectionFactory")).createContext());
    jms.createProducer().send((Queue) jndi.lookup("jms/Work"), "x");

    assertThat(jms.getClientID()).isEqualTo("shop");
    assertThat(drain(jms.createConsumer((Queue) jndi.lookup("dynamicQueues/q"))))
        .containsExactly("x");
    assertThatThrownBy(() -> jndi.lookup("other")).isInstanceOf(NameNotFoundException.class);
    jndi.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "tcp://u:secret@h",
        "amqp://u:secret@x@h",
        "amqp://u:secret%@h",
        "amqp://u:secret/1@h",
        "amqp://u:secret@h?hartbeat=1",
        "amqp://u:secret@h?prefetch=0",
        "amqp://u:secret@h:99999",
        "amqp://u:secret@h,amqp://u:other@i"
      })
  void aBadAddressIsRefusedWithoutItsPassword(String address) {
    assertThatThrownBy(() -> new RemoteConnectionFactory(address))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageNotContaining("secret");
  }

  @Test
  void tlsChecksTheBrokersAuthorityAndName(@TempDir Path folder) throws Exception {
    File keys = folder.resolve("keys.p12").toFile();
    new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
            "-genkeypair",
            "-keyalg",
            "EC",
            "-dname",
            "CN=broker",
            "-ext",
            "san=ip:127.0.0.1",
            "-storepass",
            "secret",
            "-keystore",
            keys.toString())
        .start()
        .waitFor();
    broker.settings.putAll(
        Map.of("tls.keystore", keys.toString(), "tls.password", "secret", "amqp.tls.port", "0"));
    broker.restart();
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(KeyStore.getInstance(keys, "secret".toCharArray()));
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(null, trust.getTrustManagers(), null);
    int port = broker.running().amqpTlsAddress().orElseThrow().getPort();

    JMSContext jms =
        broker.closing(
            new RemoteConnectionFactory("amqps://127.0.0.1:" + port, tls).createContext());
    jms.createProducer().send(queue, "private");
    assertThat(drain(jms.createConsumer(queue))).containsExactly("private");
    assertThatThrownBy(new RemoteConnectionFactory("amqps://localhost:" + port, tls)::createContext)
        .hasMessageContaining("No name matching localhost");
    assertThatThrownBy(new RemoteConnectionFactory("amqps://127.0.0.1:" + port)::createContext)
        .hasMessageContaining("certification path");
  }

  @Test
  void aRefusedNonPersistentMessageFailsALaterSendOrWithConfirmAllItsOwn() throws Exception {
    broker
        .amqp()
        .queueDeclare(
            "q", true, false, false, Map.of("x-max-length", 1, "x-overflow", "reject-publish"));
    JMSContext jms = broker.context();
    JMSProducer producer = jms.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    producer.send(queue, "fits").send(queue, "too many");
    await()
        .pollInSameThread()
        .untilAsserted(
            () ->
                assertThatThrownBy(() -> producer.send(new LeveretQueue("other"), "x"))
                    .hasMessageContaining("earlier"));

    JMSProducer careful =
        broker
            .closing(
                new RemoteConnectionFactory(broker.running().amqpUri() + "?confirm_all=true")
                    .createContext())
            .createProducer()
            .setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    try (JMSConsumer consumer = jms.createConsumer(queue)) {
      // Left open, it would prefetch the next message, and the queue would never be full.
      assertThat(drain(consumer)).containsExactly("fits");
    }
    careful.send(queue, "fits");
    assertThatThrownBy(() -> careful.send(queue, "too many")).hasMessageContaining("full");
  }

  @Test
  void aTransactionThatLostAMessageDoesNotCommitTheRest() throws Exception {
    JMSContext jms = broker.context(JMSContext.SESSION_TRANSACTED);
    Queue other = new LeveretQueue("other");
    jms.createProducer().send(queue, "1").send(other, "2");
    broker.amqp().queueDelete("q");
    jms.createProducer().send(queue, "3");

    assertThatThrownBy(jms::commit)
        .isInstanceOf(TransactionRolledBackRuntimeException.class)
        .hasMessageContaining("NO_ROUTE");
    assertThat(drain(jms.createConsumer(other))).isEmpty();
  }

  @Test
  void aMessageThatIsTooLargeIsRefusedAndTheSessionGoesOn() {
    JMSContext jms = broker.context();
    JMSConsumer consumer = jms.createConsumer(queue);
    assertThatThrownBy(() -> jms.createProducer().send(queue, new byte[20 << 20]))
        .hasMessageContaining("larger than");
    assertThatThrownBy(
            () -> jms.createProducer().setProperty("p", "x".repeat(200_000)).send(queue, "x"))
        .hasMessageContaining("properties");
    jms.createProducer().send(queue, "small");

    assertThat(consumer.receiveBody(String.class)).isEqualTo("small");
  }

  @Test
  void aConnectionWhoseSendsAreHeldBackStillReceivesAndCommits() throws Exception {
    broker.context().createProducer().send(queue, "earlier");
    broker.settings.put("disk.free.limit", "1000000GB");
    broker.restart();
    JMSContext blocked = broker.context();
    JMSContext reader = broker.closing(blocked.createContext(JMSContext.SESSION_TRANSACTED));
    JMSProducer producer = blocked.createProducer();
    CompletableFuture<?> sending = CompletableFuture.runAsync(() -> producer.send(queue, "held"));
    await().during(Duration.ofMillis(200)).until(() -> !sending.isDone());

    assertThat(drain(reader.createConsumer(queue))).containsExactly("earlier");
    reader.commit();
  }

  @Test
  void operatorsSeeEachConsumerWithATag() throws Exception {
    broker.context().createConsumer(queue);
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(broker.running().managementUri() + "/api/consumers"))
            .header("authorization", "Basic Z3Vlc3Q6Z3Vlc3Q=")
            .build();

    assertThat(
            HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString()).body())
        .contains("\"name\":\"q\"", "\"consumer_tag\":\"jms-");
  }

  @Test
  void aFactoryThatIsGivenKeysRefusesAnAddressWithoutTls() {
    assertThatThrownBy(
            () ->
                new RemoteConnectionFactory(
                    "amqps://app:secret@127.0.0.1:1,amqp://127.0.0.1:2", SSLContext.getDefault()))
        .hasMessageContaining("amqp://127.0.0.1:2")
        .hasMessageNotContaining("secret");
  }
}
