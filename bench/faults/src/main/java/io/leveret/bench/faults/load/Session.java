package io.leveret.bench.faults.load;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.Delivery;
import io.leveret.bench.faults.cluster.Network;
import io.leveret.bench.faults.cluster.Nodes;
import io.leveret.bench.faults.history.History;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A connection with one channel, which writes its deliveries into the history. For one thread. */
final class Session implements AutoCloseable {
  static final String OFFSET = "x-stream-offset";
  private static final AtomicInteger LINKS = new AtomicInteger();
  private static final int CLOSE_MS = 30_000;

  final History history;
  final History.Link link;
  final Channel channel;
  private final Connection connection;
  private final BlockingQueue<Delivery> inbox = new LinkedBlockingQueue<>();

  Session(History history, String client, int node) throws IOException, TimeoutException {
    ConnectionFactory factory = new ConnectionFactory();
    factory.setHost(Network.address(node));
    factory.setUsername(Nodes.LOGIN);
    factory.setPassword(Nodes.LOGIN);
    factory.setAutomaticRecoveryEnabled(false);
    this.history = history;
    this.link = new History.Link(client, node, LINKS.incrementAndGet());
    this.connection = factory.newConnection(client);
    this.channel = connection.createChannel();
  }

  void publish(Route route, int id) throws IOException {
    AMQP.BasicProperties properties =
        new AMQP.BasicProperties.Builder().deliveryMode(2).headers(route.headers()).build();
    channel.basicPublish(route.exchange(), route.key(), properties, body(id));
  }

  /** Subscribes to a queue that the history knows, with manual acks. */
  void consume(String queue, int prefetch, Map<String, Object> arguments) throws IOException {
    channel.basicQos(prefetch);
    channel.basicConsume(
        queue,
        false,
        arguments,
        (tag, delivery) -> {
          int id = id(delivery);
          if (!Arrays.equals(delivery.getBody(), body(id))) {
            history.complain("the body of message " + id + " in " + queue + " has changed");
          }
          history.receive(link, queue, id, delivery.getEnvelope().isRedeliver(), offset(delivery));
          inbox.add(delivery);
        },
        tag -> history.lose(link, "its consumer was cancelled"));
  }

  /** Returns the next delivery, unless none comes soon. */
  @Nullable Delivery next() throws InterruptedException {
    if (!channel.isOpen()) {
      throw channel.getCloseReason();
    }
    return inbox.poll(100, TimeUnit.MILLISECONDS);
  }

  void ack(Delivery delivery) throws IOException {
    channel.basicAck(delivery.getEnvelope().getDeliveryTag(), false);
  }

  static int id(Delivery delivery) {
    return ByteBuffer.wrap(delivery.getBody()).getInt();
  }

  static long offset(Delivery delivery) {
    Map<String, Object> headers = delivery.getProperties().getHeaders();
    return headers != null && headers.get(OFFSET) instanceof Long offset ? offset : History.NONE;
  }

  /** The id decides the body. A few are too large for one entry of the cluster's log. */
  private static byte[] body(int id) {
    SplittableRandom random = new SplittableRandom(id);
    byte[] body = new byte[id % 5_000 == 4_999 ? 1_500_000 : random.nextInt(4, 2_000)];
    random.nextBytes(body);
    return ByteBuffer.wrap(body).putInt(id).array();
  }

  @Override
  public void close() {
    connection.abort(CLOSE_MS);
  }
}
