package io.leveret.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.GetResponse;
import io.leveret.it.beans.PlainBean;
import io.leveret.it.server.Clients;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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
        .addPackage(PlainBean.class.getPackage())
        .addAsWebInfResource("payara/glassfish-web.xml", "glassfish-web.xml")
        .addAsWebInfResource("wildfly/jboss-web.xml", "jboss-web.xml");
  }

  @BeforeEach
  void connect() throws Exception {
    connection = Clients.connect("/");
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
    Clients.http("PUT", "/it/orders", "1 Möhre");

    await()
        .atMost(Duration.ofSeconds(90))
        .untilAsserted(
            () ->
                assertThat(Clients.http("GET", "/it/orders", ""))
                    .contains(
                        "\"Emailed\",\"order\":\"1 Möhre\"", "\"Audited\",\"order\":\"1 Möhre\""));
  }

  @Test
  void timersSendInThousandsOfTransactionsAndThePoolNeverRunsDry() throws Exception {
    channel.queueDeclare("ticks", true, false, false, null);
    assertThat(ask("timers")).isEqualTo("done");

    await().atMost(Duration.ofMinutes(2)).until(() -> channel.messageCount("ticks") >= 2_000);
    assertThat(Clients.drain(channel, "ticks")).hasSize(2_000).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @ValueSource(strings = {"application", "container"})
  void aUserWhoIsSignedOnHasOnlyItsOwnPermissions(String signOn) throws Exception {
    String login = signOn.equals("application") ? "&user=till&password=carrot" : "";

    assertThat(ask(signOn + "&exchange=till" + login)).isEqualTo("done");
    assertThat(text(take("till"))).isEqualTo(signOn);
    assertThat(ask(signOn + "&exchange=amq.topic" + login))
        .contains("JMSSecurityRuntimeException", "amq.topic", "till");
    assertThat(ask("application&exchange=amq.topic")).isEqualTo("done");
  }

  @ParameterizedTest
  @ValueSource(strings = {"application", "second-in-transaction"})
  void aWrongPasswordIsRefused(String how) throws Exception {
    assertThat(ask(how + "&exchange=till&user=till&password=turnip"))
        .contains("JMSSecurityRuntimeException");
    assertThat(channel.messageCount("till")).isZero();
  }

  @Test
  void aBeanWhoseFactoryNamesAVhostReadsAndAnswersOnlyThere() throws Exception {
    try (Connection shop = Clients.connect("shop")) {
      Channel there = shop.createChannel();
      there.queueDeclare("sold", true, false, false, null);
      there.basicPublish("", "for-sale", Clients.TEXT, "hay".getBytes(UTF_8));

      assertThat(text(Clients.take(there, "sold"))).isEqualTo("hay");
    }
    assertThatIOException().isThrownBy(() -> channel.queueDeclarePassive("for-sale"));
  }

  @Test
  void aBeanOnAStreamGetsEachMessageFromItsOffsetOnceAndInOrder() throws Exception {
    channel.queueDeclare("replayed", true, false, false, null);
    publish("", "log", "live");

    await().atMost(Duration.ofSeconds(60)).until(() -> channel.messageCount("replayed") >= 61);
    assertThat(Clients.drain(channel, "replayed"))
        .containsExactlyElementsOf(
            Stream.concat(IntStream.range(40, 100).mapToObj(i -> "entry " + i), Stream.of("live"))
                .toList());
  }

  @Test
  void aDefinitionWithNoDestinationNameGetsAQueueOfItsApplication() throws Exception {
    assertThat(ask("unnamed")).isEqualTo("done");

    assertThat(text(take("it.java:app/jms/unnamed"))).isEqualTo("unnamed");
  }

  private static String ask(String what) throws Exception {
    return Clients.http("GET", "/it/do?what=" + what, "");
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
    return Clients.take(channel, queue);
  }

  private static String text(GetResponse response) {
    return new String(response.getBody(), UTF_8);
  }
}
