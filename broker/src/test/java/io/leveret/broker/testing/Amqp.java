package io.leveret.broker.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.MessageProperties;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Short forms for what tests do with RabbitMQ's Java client. */
public final class Amqp {
  private Amqp() {}

  public static AMQP.BasicProperties.Builder persistent() {
    return MessageProperties.MINIMAL_PERSISTENT_BASIC.builder();
  }

  public static void declare(Channel channel, String queue) throws IOException {
    declare(channel, queue, Map.of());
  }

  public static void declare(Channel channel, String queue, Map<String, Object> arguments)
      throws IOException {
    channel.queueDeclare(queue, true, false, false, arguments);
  }

  /** Publishes persistent messages straight to a queue. */
  public static void send(Channel channel, String queue, String... bodies) throws IOException {
    for (String body : bodies) {
      send(channel, queue, persistent(), body);
    }
  }

  public static void send(
      Channel channel, String queue, AMQP.BasicProperties.Builder properties, String body)
      throws IOException {
    channel.basicPublish("", queue, properties.build(), body.getBytes(UTF_8));
  }

  /** Takes all that a queue has ready. */
  public static List<String> drain(Channel channel, String queue) throws IOException {
    List<String> bodies = new ArrayList<>();
    for (GetResponse next; (next = channel.basicGet(queue, true)) != null; ) {
      bodies.add(text(next.getBody()));
    }
    return bodies;
  }

  /** Starts a consumer that has to ack. */
  public static Inbox consume(Channel channel, String queue) throws IOException {
    return consume(channel, queue, Map.of());
  }

  public static Inbox consume(Channel channel, String queue, Map<String, Object> arguments)
      throws IOException {
    BlockingQueue<Delivery> deliveries = new LinkedBlockingQueue<>();
    return new Inbox(
        channel.basicConsume(
            queue, false, arguments, (tag, delivery) -> deliveries.add(delivery), tag -> {}),
        deliveries);
  }

  public static String text(byte[] body) {
    return new String(body, UTF_8);
  }

  /** What a consumer has received. */
  public record Inbox(String tag, BlockingQueue<Delivery> deliveries) {
    public Delivery next() throws InterruptedException {
      Delivery delivery = deliveries.poll(60, TimeUnit.SECONDS);
      assertThat(delivery).as("the next delivery").isNotNull();
      return delivery;
    }

    public List<String> next(int count) throws InterruptedException {
      List<String> bodies = new ArrayList<>();
      while (bodies.size() < count) {
        bodies.add(text(next().getBody()));
      }
      return bodies;
    }
  }
}
