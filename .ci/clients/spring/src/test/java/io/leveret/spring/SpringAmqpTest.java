package io.leveret.spring;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.core.Declarables;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.QueueBuilder;
import org.springframework.amqp.rabbit.annotation.EnableRabbit;
import org.springframework.amqp.rabbit.annotation.Exchange;
import org.springframework.amqp.rabbit.annotation.Queue;
import org.springframework.amqp.rabbit.annotation.QueueBinding;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.config.RetryInterceptorBuilder;
import org.springframework.amqp.rabbit.config.SimpleRabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;
import org.springframework.amqp.rabbit.connection.CorrelationData;
import org.springframework.amqp.rabbit.core.RabbitAdmin;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.rabbit.retry.RejectAndDontRequeueRecoverer;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.messaging.handler.annotation.SendTo;

class SpringAmqpTest {
  private static final long WAIT_MS = 60_000;

  private static AnnotationConfigApplicationContext context;
  private static RabbitTemplate template;

  @BeforeAll
  static void start() {
    context = new AnnotationConfigApplicationContext(Application.class, Listeners.class);
    template = new RabbitTemplate(context.getBean(ConnectionFactory.class));
    template.setMandatory(true);
    template.setReplyTimeout(WAIT_MS);
  }

  @AfterAll
  static void stop() {
    template.stop();
    context.close();
  }

  @Test
  void aListenerTakesFromItsBindingAndSendsOn() {
    template.convertAndSend("shop", "order.new", "tea");

    assertThat(template.receiveAndConvert("shipped", WAIT_MS)).isEqualTo("shipped tea");
  }

  @Test
  void aFailingListenerIsRetriedAndItsMessageDeadLettered() {
    template.convertAndSend("doomed", "poison");

    Message dead = template.receive("failed", WAIT_MS);
    assertThat(dead.getMessageProperties().getXDeathHeader().get(0).get("reason"))
        .isEqualTo("rejected");
    assertThat(context.getBean(Listeners.class).attempts).hasValue(3);
  }

  @Test
  void aRequestGetsItsReply() {
    assertThat(template.convertSendAndReceive("echo", "hello")).isEqualTo("hello, hello");
  }

  @Test
  void confirmsTellAcceptedRefusedAndReturnedApart() throws Exception {
    assertThat(confirmed("single").getFuture().get().ack()).isTrue();
    assertThat(confirmed("single").getFuture().get().ack()).isFalse();
    assertThat(confirmed("nowhere").getReturned().getReplyText()).isEqualTo("NO_ROUTE");
  }

  private static CorrelationData confirmed(String queue) throws Exception {
    CorrelationData publish = new CorrelationData();
    template.convertAndSend("", queue, "body", publish);
    publish.getFuture().get(60, SECONDS);
    return publish;
  }

  static class Listeners {
    final AtomicInteger attempts = new AtomicInteger();

    @RabbitListener(
        bindings =
            @QueueBinding(
                value = @Queue,
                exchange = @Exchange(name = "shop", type = "topic"),
                key = "order.*"))
    @SendTo("shipped")
    String ship(String order) {
      return "shipped " + order;
    }

    @RabbitListener(queues = "doomed")
    void fail(String body) {
      throw new IllegalStateException(body + ", attempt " + attempts.incrementAndGet());
    }

    @RabbitListener(queuesToDeclare = @Queue("echo"))
    String echo(String request) {
      return request + ", " + request;
    }
  }

  @Configuration
  @EnableRabbit
  static class Application {
    @Bean
    CachingConnectionFactory connectionFactory() {
      CachingConnectionFactory factory =
          new CachingConnectionFactory("127.0.0.1", Integer.getInteger("amqp.port"));
      factory.setPublisherConfirmType(CachingConnectionFactory.ConfirmType.CORRELATED);
      factory.setPublisherReturns(true);
      return factory;
    }

    @Bean
    RabbitAdmin admin(ConnectionFactory connections) {
      return new RabbitAdmin(connections);
    }

    @Bean
    Declarables queues() {
      return new Declarables(
          QueueBuilder.durable("shipped").build(),
          QueueBuilder.durable("failed").build(),
          QueueBuilder.durable("single")
              .maxLength(1L)
              .overflow(QueueBuilder.Overflow.rejectPublish)
              .build(),
          QueueBuilder.durable("doomed")
              .quorum()
              .deadLetterExchange("")
              .deadLetterRoutingKey("failed")
              .build());
    }

    @Bean
    SimpleRabbitListenerContainerFactory rabbitListenerContainerFactory(
        ConnectionFactory connections) {
      SimpleRabbitListenerContainerFactory factory = new SimpleRabbitListenerContainerFactory();
      factory.setConnectionFactory(connections);
      factory.setAdviceChain(
          RetryInterceptorBuilder.stateless()
              .maxRetries(2)
              .backOffOptions(10, 1, 10)
              .recoverer(new RejectAndDontRequeueRecoverer())
              .build());
      return factory;
    }
  }
}
