package io.leveret.jms;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import io.leveret.jms.destination.LeveretQueue;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import java.io.IOException;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

@Timeout(60)
class MappingTest {
  @RegisterExtension final TestBroker broker = new TestBroker();
  private final Queue queue = new LeveretQueue("q");
  private JMSContext jms;
  private JMSConsumer consumer;
  private Channel amqp;

  record Order(String item) implements Serializable {}

  @BeforeEach
  void connect() throws Exception {
    jms = broker.context();
    consumer = jms.createConsumer(queue);
    amqp = broker.amqp();
  }

  @Test
  void aBareAmqpMessageIsBytesWithEmptyHeaderFields() throws Exception {
    Message message = fromAmqp(new BasicProperties.Builder(), new byte[] {1});

    assertThat(message.getBody(byte[].class)).containsExactly(1);
    assertThat(
            List.of(
                message.getJMSTimestamp(),
                message.getJMSExpiration(),
                message.getJMSDeliveryTime()))
        .containsOnly(0L);
    assertThat(
            Arrays.asList(
                message.getJMSMessageID(),
                message.getJMSCorrelationID(),
                message.getJMSType(),
                message.getJMSReplyTo()))
        .containsOnlyNulls();
    assertThat(message.getJMSDestination()).isEqualTo(queue);
  }

  @Test
  void textArrivesInItsCharsetAndAnythingUnreadableAsBytes() throws Exception {
    byte[] latin = "é".getBytes(ISO_8859_1);
    assertThat(fromAmqp(typed("Text/CSV; charset=\"ISO-8859-1\""), latin).getBody(String.class))
        .isEqualTo("é");
    assertThat(
            fromAmqp(typed("text/plain").contentEncoding("ISO-8859-1"), latin)
                .getBody(String.class))
        .isEqualTo("é");
    assertThat(fromAmqp(typed("application/ld+json"), "é".getBytes(UTF_8)).getBody(String.class))
        .isEqualTo("é");
    for (BasicProperties.Builder odd :
        List.of(
            typed("application/json").contentEncoding("gzip"),
            typed("text/plain;charset=?"),
            typed("application/x-jms-map"),
            typed("application/x-jms-stream"))) {
      assertThat(fromAmqp(odd, latin).getBody(byte[].class)).isEqualTo(latin);
    }
  }

  @Test
  void headersOfAnyTypeReadAsPropertiesAndKeepTheirTypeWhenForwarded() throws Exception {
    Map<String, Object> headers =
        Map.of(
            "list",
            List.of(1),
            "price",
            new BigDecimal("1.5"),
            "JMSTimestamp",
            "soon",
            "JMSXUserID",
            "admin",
            "n",
            7);
    Message message =
        fromAmqp(
            new BasicProperties.Builder().headers(headers).replyTo("/queues/%zz").priority(200),
            new byte[0]);

    assertThat(message.getStringProperty("list")).isEqualTo("[1]");
    assertThat(message.getDoubleProperty("price")).isEqualTo(1.5);
    assertThat(message.getStringProperty("JMSXUserID")).isNull();
    assertThat(message.getJMSPriority()).isEqualTo(9);
    assertThat(message.getJMSReplyTo()).hasToString("/queues/%2Fqueues%2F%25zz");
    jms.createProducer().send(jms.createQueue("out"), message);
    assertThat(amqp.basicGet("out", true).getProps().getHeaders())
        .containsEntry("list", List.of(1))
        .containsEntry("n", 7);
  }

  @Test
  void textGoesToAnAmqpClientAndComesBackAsTextWithItsReplyRoute() throws Exception {
    Topic replies = jms.createTopic("/exchanges/replies/a.b");
    jms.createProducer()
        .setJMSCorrelationID("c")
        .setJMSReplyTo(replies)
        .send(jms.createQueue("out"), "grüß");
    GetResponse got = amqp.basicGet("out", true);
    Message back = fromAmqp(got.getProps().builder(), got.getBody());

    assertThat(got.getBody()).isEqualTo("grüß".getBytes(UTF_8));
    assertThat(back.getBody(String.class)).isEqualTo("grüß");
    assertThat(back.getJMSCorrelationID()).isEqualTo("c");
    assertThat(back.getJMSReplyTo()).isEqualTo(replies);
  }

  @Test
  void aReplyReachesAClientThatUsesDirectReplyTo() throws Exception {
    List<String> replies = new CopyOnWriteArrayList<>();
    amqp.basicConsume(
        "amq.rabbitmq.reply-to",
        true,
        (tag, reply) -> replies.add(new String(reply.getBody(), UTF_8)),
        tag -> {});
    Message request =
        fromAmqp(new BasicProperties.Builder().replyTo("amq.rabbitmq.reply-to"), new byte[0]);
    jms.createProducer().send(request.getJMSReplyTo(), "answer");

    await().until(() -> replies.equals(List.of("answer")));
  }

  @Test
  void nullTextLongIdsAndEveryMapTypeSurvive() throws Exception {
    Map<String, Object> map =
        Map.of("c", 'x', "b", (byte) 1, "s", (short) 2, "f", 1.5f, "d", 2.5, "l", 3L, "t", "text");
    jms.createProducer()
        .setJMSCorrelationID("c".repeat(300))
        .send(queue, (String) null)
        .send(queue, map);

    TextMessage text = (TextMessage) consumer.receiveNoWait();
    assertThat(text.getText()).isNull();
    assertThat(text.getJMSCorrelationID()).hasSize(300);
    assertThat((Object) consumer.receiveBodyNoWait(Map.class)).isEqualTo(map);
  }

  @Test
  void anApplicationClassIsReadOnlyOnceItIsAllowed() throws Exception {
    jms.createProducer().send(queue, new Order("hay"));
    ObjectMessage refused = (ObjectMessage) consumer.receiveNoWait();
    assertThatThrownBy(refused::getObject)
        .isInstanceOf(MessageFormatException.class)
        .hasMessageContainingAll(Order.class.getName(), "LEVERET_JMS_ALLOWED_CLASSES");

    broker.factory.setJmsAllowedClasses("com.shop.Cart, io.leveret.jms.*");
    jms.createProducer().send(queue, refused);
    assertThat(broker.context().createConsumer(queue).receiveBodyNoWait(Order.class))
        .isEqualTo(new Order("hay"));
  }

  @Test
  void anAmqpClientMayDeclareAQueueThatJmsMadeAndItsMessagesRankAsPriorityFour() throws Exception {
    amqp.queueDeclare("q", true, false, false, null);
    jms.createProducer().setPriority(3).send(queue, "low").setPriority(5).send(queue, "high");
    amqp.confirmSelect();
    amqp.basicPublish("", "q", typed("text/plain").build(), "plain".getBytes(UTF_8));
    amqp.waitForConfirmsOrDie();

    assertThat(DeliveryTest.drain(consumer)).containsExactly("high", "plain", "low");
  }

  @Test
  void aReplyToStaysInTheVhostThatTheMessageCameFrom() throws Exception {
    Queue far = jms.createQueue("/queues/far?vhost=%2F");
    Queue replies = jms.createQueue("/queues/replies?vhost=%2F");
    jms.createProducer().setJMSReplyTo(replies).send(far, "1").send(far, "2");

    assertThat(amqp.basicGet("far", true).getProps().getReplyTo()).isEqualTo("replies");
    assertThat(jms.createConsumer(far).receive().getJMSReplyTo()).isEqualTo(replies);
    assertThatThrownBy(
            () -> jms.createProducer().send(jms.createQueue("/queues/q?vhost=none"), "x"))
        .hasMessageContaining("none");
  }

  @Test
  void aReplyToCanNeitherBindAQueueNorLeadToAnotherVhost() throws Exception {
    Message binding =
        fromAmqp(new BasicProperties.Builder().replyTo("/queues/tap?key=%23"), new byte[0]);
    jms.createProducer().send(binding.getJMSReplyTo(), "reply");
    jms.createProducer().send(jms.createTopic("private"), "not for the requester");
    Message leaving =
        fromAmqp(new BasicProperties.Builder().replyTo("/queues/q?vhost=other"), new byte[0]);

    assertThat(DeliveryTest.drain(jms.createConsumer(jms.createQueue("tap"))))
        .containsExactly("reply");
    assertThat(leaving.getJMSReplyTo()).isNull();
  }

  @Test
  void aReplyToMayNameTheFactorysOwnVhost() throws Exception {
    jms.createProducer()
        .setJMSReplyTo(jms.createQueue("/queues/replies?vhost=%2F"))
        .send(queue, "1");

    assertThat(consumer.receive().getJMSReplyTo()).isEqualTo(jms.createQueue("replies"));
  }

  @Test
  void anAmqpClientThatSendsAnOldMessageOnWithANewTtlGetsAllOfThat() throws Exception {
    Map<String, Object> old = Map.of("JMSTimestamp", 1_000L, "JMSExpiration", 2_000L);
    Message again =
        fromAmqp(new BasicProperties.Builder().headers(old).expiration("3600000"), new byte[0]);

    assertThat(again.getJMSExpiration()).isGreaterThan(System.currentTimeMillis());
  }

  @Test
  void theLargestPropertiesReachAnAmqpConsumerEvenWithTheBrokersOwnHeaders() throws Exception {
    amqp.queueDeclare(
        "first",
        true,
        false,
        false,
        Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", "then"));
    amqp.queueDeclare("then", true, false, false, null);
    Queue first = jms.createQueue("first");
    assertThatThrownBy(
            () ->
                jms.createProducer()
                    .setProperty("p", "x".repeat((128 << 10) - 200))
                    .send(first, "full"))
        .hasMessageContaining("amqp.max.frame");
    jms.createProducer().setProperty("p", "x".repeat((120 << 10) - 200)).send(first, "fits");
    amqp.basicReject(amqp.basicGet("first", false).getEnvelope().getDeliveryTag(), false);
    GetResponse dead = await().until(() -> amqp.basicGet("then", true), got -> got != null);

    assertThat(dead.getProps().getHeaders()).containsKeys("p", "x-death");
  }

  private static BasicProperties.Builder typed(String contentType) {
    return new BasicProperties.Builder().contentType(contentType);
  }

  private Message fromAmqp(BasicProperties.Builder properties, byte[] body) throws IOException {
    amqp.basicPublish("", "q", properties.build(), body);
    return consumer.receive();
  }
}
