package io.leveret.jms;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.jms.admin.RMQConnectionFactory;
import com.rabbitmq.jms.admin.RMQDestination;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.jms.annotation.EnableJms;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.config.DefaultJmsListenerContainerFactory;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.core.JmsTemplate;

@Timeout(60)
class OtherLibrariesTest {
  @RegisterExtension final TestBroker broker = new TestBroker("");

  @EnableJms
  static class Shouter {
    private final AtomicInteger calls = new AtomicInteger();

    @JmsListener(destination = "requests", concurrency = "2", selector = "loud")
    String shout(String text) {
      if (calls.incrementAndGet() == 1) {
        throw new IllegalArgumentException("The first attempt is rolled back");
      }
      return text.toUpperCase(Locale.ROOT);
    }
  }

  @Test
  void springsTemplateGetsAReplyFromSpringsListener() throws Exception {
    DefaultJmsListenerContainerFactory containers = new DefaultJmsListenerContainerFactory();
    containers.setConnectionFactory(broker.factory);
    containers.setSessionTransacted(true);
    containers.setErrorHandler(expected -> {});
    AnnotationConfigApplicationContext spring =
        broker.closing(new AnnotationConfigApplicationContext());
    spring.getBeanFactory().registerSingleton("jmsListenerContainerFactory", containers);
    spring.register(Shouter.class);
    spring.refresh();
    CachingConnectionFactory cached = new CachingConnectionFactory(broker.factory);
    broker.<AutoCloseable>closing(cached::destroy);
    JmsTemplate template = new JmsTemplate(cached);

    template.convertAndSend("requests", Map.of("quiet", 1));
    Message reply =
        template.sendAndReceive(
            "requests",
            session -> {
              Message request = session.createTextMessage("hello");
              request.setBooleanProperty("loud", true);
              return request;
            });
    assertThat(reply.getBody(String.class)).isEqualTo("HELLO");
    assertThat(template.receiveAndConvert("requests")).isEqualTo(Map.of("quiet", 1));
  }

  @Test
  void textAndBytesCrossBothWaysWithRabbitMqsJmsClient() throws Exception {
    broker.amqp().queueDeclare("q", true, false, false, null);
    RMQConnectionFactory factory = new RMQConnectionFactory();
    factory.setKeepTextMessageType(true); // Without it, nothing tells its text from bytes.
    factory.setHost("127.0.0.1");
    factory.setPort(broker.port());
    Connection connection = broker.closing(factory.createConnection());
    connection.start();
    Session theirs = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
    RMQDestination theirQueue = new RMQDestination("q", "", "q", "q");
    JMSContext ours = broker.context();
    Queue ourQueue = ours.createQueue("q");
    byte[] bytes = {0, -1, 7};

    Message text = theirs.createTextMessage("grüß");
    text.setIntProperty("n", 1);
    text.setJMSCorrelationID("c1");
    BytesMessage binary = theirs.createBytesMessage();
    binary.writeBytes(bytes);
    theirs.createProducer(theirQueue).send(text);
    theirs.createProducer(theirQueue).send(binary);
    try (JMSConsumer consumer = ours.createConsumer(ourQueue)) {
      Message received = consumer.receive();
      assertThat(((TextMessage) received).getText()).isEqualTo("grüß");
      assertThat(received.getIntProperty("n")).isEqualTo(1);
      assertThat(received.getJMSCorrelationID()).isEqualTo("c1");
      assertThat(consumer.receiveBody(byte[].class)).isEqualTo(bytes);
    }

    ours.createProducer()
        .setProperty("n", 2)
        .setJMSCorrelationID("c2")
        .send(ourQueue, "grüß")
        .send(ourQueue, bytes);
    MessageConsumer consumer = theirs.createConsumer(theirQueue);
    Message received = consumer.receive();
    assertThat(((TextMessage) received).getText()).isEqualTo("grüß");
    assertThat(received.getIntProperty("n")).isEqualTo(2);
    assertThat(received.getJMSCorrelationID()).isEqualTo("c2");
    assertThat(consumer.receive().getBody(byte[].class)).isEqualTo(bytes);
  }
}
