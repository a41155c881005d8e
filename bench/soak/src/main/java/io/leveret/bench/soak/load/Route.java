package io.leveret.bench.soak.load;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.MessageProperties;
import io.leveret.bench.soak.judge.Account;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.TimeoutException;

/** Where messages are published, the queue in which they end up, and their account. */
record Route(String exchange, String key, String queue, Account account) {
  private static final BasicProperties PERSISTENT = MessageProperties.PERSISTENT_BASIC;

  Route(String queue, int maxPadding) {
    this("", queue, queue, new Account(queue, maxPadding));
  }

  void declare(Channel channel, Map<String, Object> arguments) throws IOException {
    channel.queueDeclare(queue, true, false, false, arguments);
  }

  /** Publishes on a channel in confirm mode, and waits for the confirms. One thread at a time. */
  void publish(Channel channel, int count)
      throws IOException, InterruptedException, TimeoutException {
    int first = account.sent();
    for (int i = 0; i < count; i++) {
      channel.basicPublish(exchange, key, PERSISTENT, account.nextBody());
    }
    channel.waitForConfirmsOrDie(Link.PATIENCE_MS);
    account.confirmed(first, first + count);
  }

  void consume(Channel channel) throws IOException {
    channel.basicQos(100);
    channel.basicConsume(queue, (tag, delivery) -> ack(channel, delivery), tag -> {});
  }

  /** Takes deliveries, and never settles them. */
  void hold(Channel channel, int prefetch) throws IOException {
    channel.basicQos(prefetch);
    channel.basicConsume(queue, (tag, delivery) -> note(delivery, false), tag -> {});
  }

  void ack(Channel channel, Delivery delivery) throws IOException {
    note(delivery, true);
    channel.basicAck(delivery.getEnvelope().getDeliveryTag(), false);
  }

  private void note(Delivery delivery, boolean acked) {
    account.delivered(delivery.getBody(), delivery.getEnvelope().isRedeliver(), acked);
  }
}
