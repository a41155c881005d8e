package io.leveret.jms;

import static io.leveret.jms.DeliveryTest.drain;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.leveret.jms.client.RemoteConnectionFactory;
import io.leveret.jms.destination.LeveretQueue;
import jakarta.jms.DeliveryMode;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.Topic;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** JMS without the extensions: on Leveret, or on the RabbitMQ at the property rabbitmq.port. */
@Timeout(60)
class PlainAmqpTest {
  @RegisterExtension final TestBroker broker = new TestBroker();
  private final Queue in = new LeveretQueue("in" + UUID.randomUUID());
  private final Queue out = new LeveretQueue("out" + UUID.randomUUID());
  private RemoteConnectionFactory factory;
  private JMSContext jms;

  @BeforeEach
  void connect() {
    String port = System.getProperty("rabbitmq.port");
    factory =
        new RemoteConnectionFactory(
            "amqp://127.0.0.1:" + (port != null ? port : broker.port() + "?extensions=false"));
    jms = broker.closing(factory.createContext());
  }

  @Test
  void queuesTopicsAndRepliesWork() throws Exception {
    JMSConsumer subscriber = jms.createConsumer(jms.createTopic("news.#"));
    TemporaryQueue replies = jms.createTemporaryQueue();
    jms.createProducer().setJMSReplyTo(replies).setProperty("n", 7L).send(in, "request");
    Message request = jms.createConsumer(in).receive();
    jms.createProducer()
        .send(request.getJMSReplyTo(), "reply")
        .send(jms.createTopic("news.a"), "news");

    assertThat(request.getObjectProperty("n")).isEqualTo(7L);
    assertThat(jms.createConsumer(replies).receiveBody(String.class)).isEqualTo("reply");
    assertThat(subscriber.receiveBody(String.class)).isEqualTo("news");
  }

  @Test
  void aTransactionMayHoldMoreThanThePrefetchAndRollsBackOrCommitsWhole() throws Exception {
    JMSProducer producer = jms.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    List<String> bodies = IntStream.range(0, 350).mapToObj(i -> i + "x".repeat(10_000)).toList();
    bodies.forEach(body -> producer.send(in, body));
    JMSContext transacted = broker.closing(factory.createContext(JMSContext.SESSION_TRANSACTED));
    JMSConsumer consumer = transacted.createConsumer(in);
    JMSConsumer results = jms.createConsumer(out);
    for (boolean commits : List.of(false, true)) {
      for (int i = 0; i < bodies.size(); i++) {
        Message message = consumer.receive();
        assertThat(message.getJMSRedelivered()).isEqualTo(commits);
        transacted.createProducer().send(out, message);
      }
      assertThat(drain(results)).isEmpty();
      if (commits) {
        transacted.commit();
      } else {
        transacted.rollback();
      }
    }
    transacted.close();

    // Standard AMQP cannot say that nothing is on its way, so these are waited for.
    assertThat(Stream.generate(() -> results.receiveBody(String.class)).limit(bodies.size()))
        .containsExactlyInAnyOrderElementsOf(bodies);
    assertThat(drain(results)).isEmpty();
    assertThat(drain(jms.createConsumer(in))).isEmpty();
  }

  @Test
  void aClosedConsumerGivesBackWhatItHadNotReceived() {
    jms.createProducer().send(in, "1").send(in, "2").send(in, "3");
    try (JMSConsumer first = jms.createConsumer(in)) {
      assertThat(first.receiveBody(String.class)).isEqualTo("1");
    }
    JMSConsumer second = jms.createConsumer(in);
    assertThat(List.of(second.receiveBody(String.class), second.receiveBody(String.class)))
        .containsExactlyInAnyOrder("2", "3");
  }

  @Test
  void aSendCreatesItsExchangeAndFailsForADeletedTemporaryQueue() throws Exception {
    jms.createProducer()
        .send(jms.createTopic("/exchanges/" + UUID.randomUUID() + "/key"), "unheard");
    TemporaryQueue gone = jms.createTemporaryQueue();
    jms.createProducer().send(gone, "1");
    gone.delete();

    assertThatThrownBy(() -> jms.createProducer().send(gone, "2"))
        .isInstanceOf(InvalidDestinationRuntimeException.class);
  }

  @Test
  void aTemporaryTopicOutlivesItsSubscribersUntilItIsDeleted() throws Exception {
    TemporaryTopic topic = jms.createTemporaryTopic();
    for (int round = 0; round < 100; round++) {
      jms.createConsumer(topic).close();
      jms.createProducer().send(topic, "unheard");
    }
    try (JMSConsumer subscriber = jms.createConsumer(topic)) {
      jms.createProducer().send(topic, "heard");
      assertThat(subscriber.receiveBody(String.class)).isEqualTo("heard");
    }
    topic.delete();

    assertThatThrownBy(() -> jms.createProducer().send(topic, "x"))
        .isInstanceOf(InvalidDestinationRuntimeException.class);
  }

  @Test
  void whatNeedsLeveretIsRefusedByName() {
    Topic topic = jms.createTopic("t");
    assertThatThrownBy(() -> jms.createConsumer(in, "a = 1")).hasMessageContaining("Selectors");
    assertThatThrownBy(() -> jms.createConsumer(topic, null, true)).hasMessageContaining("noLocal");
    assertThatThrownBy(() -> jms.createSharedDurableConsumer(topic, "s"))
        .hasMessageContaining("Durable");
    assertThatThrownBy(() -> jms.createBrowser(in).getEnumeration())
        .hasMessageContaining("browsing");
    assertThatThrownBy(() -> jms.createProducer().setDeliveryDelay(9).send(in, "x"))
        .hasMessageContaining("delivery delay");
    assertThatThrownBy(() -> broker.closing(factory.createXAConnection()).createXASession())
        .hasMessageContaining("XA");
  }

  @Test
  void aWrongPasswordIsASecurityException() {
    assertThatThrownBy(() -> factory.createConnection("guest", "wrong"))
        .isInstanceOf(JMSSecurityException.class);
  }
}
