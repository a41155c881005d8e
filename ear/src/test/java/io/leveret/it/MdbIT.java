package io.leveret.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import io.leveret.it.beans.PlainBean;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.junit5.ArquillianExtension;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.importer.ZipImporter;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Drives MDBs in a real server with RabbitMQ's Java client. */
@ExtendWith(ArquillianExtension.class)
class MdbIT {
  private Connection connection;
  private Channel channel;
  private String replies;

  @Deployment(testable = false)
  static WebArchive exampleWithScriptedBeans() {
    return ShrinkWrap.create(ZipImporter.class, "it.war")
        .importFrom(new File("target/leveret-example.war"))
        .as(WebArchive.class)
        .addPackage(PlainBean.class.getPackage());
  }

  @BeforeEach
  void connect() throws Exception {
    ConnectionFactory factory = new ConnectionFactory();
    factory.setHost("127.0.0.1");
    factory.setPort(Integer.getInteger("it.amqp.port"));
    connection = factory.newConnection();
    channel = connection.createChannel();
    replies = channel.queueDeclare().getQueue();
    channel.queueDeclare("DLQ", true, false, false, null);
    channel.queuePurge("DLQ");
  }

  @AfterEach
  void disconnect() throws IOException {
    connection.close();
  }

  @Test
  void aCommitAcksTheMessageAndReleasesTheReply() throws Exception {
    publish("", "transacted", "succeed");

    GetResponse reply = take(replies);
    assertThat(text(reply)).isEqualTo("succeed");
    assertThat(reply.getProps().getCorrelationId()).isEqualTo("c-1");
    assertThat(reply.getProps().getHeaders())
        .containsEntry("attempt", 1)
        .containsEntry("redelivered", false);
    assertThat(channel.messageCount("transacted")).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"roll back once", "throw once"})
  void aFailedAttemptIsRedeliveredAndItsSendIsUndone(String script) throws Exception {
    publish("", "transacted", script);

    assertThat(take(replies).getProps().getHeaders())
        .containsEntry("attempt", 2)
        .containsEntry("redelivered", true);
    assertThat(channel.messageCount(replies)).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"roll back always", "throw always"})
  void aMessageThatAlwaysFailsIsParkedAndNothingThatItSentGoesOut(String script) throws Exception {
    publish("", "transacted", script);

    assertThat(text(take("DLQ"))).isEqualTo(script);
    assertThat(channel.messageCount(replies)).isZero();
  }

  @Test
  void withoutATransactionAnExceptionRedeliversAndBothSendsStand() throws Exception {
    publish("", "plain", "throw once");

    assertThat(take(replies).getProps().getHeaders()).containsEntry("attempt", 1);
    assertThat(take(replies).getProps().getHeaders()).containsEntry("attempt", 2);
  }

  @Test
  void thousandsOfTransactionsEachAnswerOnceAndThePoolNeverRunsDry() throws Exception {
    Set<String> answers = ConcurrentHashMap.newKeySet();
    AtomicInteger count = new AtomicInteger();
    channel.basicConsume(
        replies,
        true,
        (tag, reply) -> {
          answers.add(new String(reply.getBody(), UTF_8));
          count.incrementAndGet();
        },
        tag -> {});
    for (int i = 0; i < 3_000; i++) {
      publish("", "transacted", "order " + i);
    }

    await().atMost(Duration.ofSeconds(90)).until(() -> answers.size() == 3_000);
    assertThat(count).hasValue(3_000);
  }

  @Test
  void theExampleAnswersAnOrderAndParksAPoisonOneWithItsCause() throws Exception {
    publish("orders", "order.created", "poison");
    publish("orders", "order.created", "2 carrots");

    assertThat(text(take(replies))).isEqualTo("Emailed: 2 carrots");
    assertThat(take("DLQ").getProps().getHeaders().get("x-exception"))
        .asString()
        .contains("This order is poison");
  }

  @Test
  void theExamplePageSendsAnOrderToBothBeans() throws Exception {
    HttpClient http = HttpClient.newHttpClient();
    URI orders =
        URI.create("http://127.0.0.1:" + Integer.getInteger("it.http.port") + "/it/orders");
    http.send(
        HttpRequest.newBuilder(orders).PUT(HttpRequest.BodyPublishers.ofString("1 Möhre")).build(),
        HttpResponse.BodyHandlers.discarding());

    await()
        .untilAsserted(
            () ->
                assertThat(
                        http.send(
                                HttpRequest.newBuilder(orders).build(),
                                HttpResponse.BodyHandlers.ofString())
                            .body())
                    .contains(
                        "\"Emailed\",\"order\":\"1 Möhre\"", "\"Audited\",\"order\":\"1 Möhre\""));
  }

  private void publish(String exchange, String key, String text) throws IOException {
    AMQP.BasicProperties properties =
        new AMQP.BasicProperties.Builder()
            .deliveryMode(2)
            .contentType("text/plain")
            .replyTo(replies)
            .correlationId("c-1")
            .build();
    channel.basicPublish(exchange, key, properties, text.getBytes(UTF_8));
  }

  private GetResponse take(String queue) {
    return await()
        .atMost(Duration.ofSeconds(60))
        .until(() -> channel.basicGet(queue, true), Objects::nonNull);
  }

  private static String text(GetResponse response) {
    return new String(response.getBody(), UTF_8);
  }
}
