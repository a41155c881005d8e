package io.leveret.broker.engine.flow;

import static io.leveret.broker.testing.Amqp.declare;
import static io.leveret.broker.testing.Amqp.persistent;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import io.leveret.broker.testing.BrokerProcess;
import io.leveret.broker.testing.TestBroker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs in a JVM so small that it would fail if these clients' messages piled up in memory. */
class SlowClientTest {
  private static final byte[] BODY = new byte[64 << 10];
  private static final int COUNT = 2_500;

  @TempDir Path folder;

  @Test
  void aFastPublisherAndConsumersThatStopReadingCostBoundedMemory() throws Exception {
    try (BrokerProcess broker =
            new BrokerProcess(folder, "-Xmx48m", "-XX:+ExitOnOutOfMemoryError");
        var client = TestBroker.factory(broker.port()).newConnection()) {
      Channel channel = client.createChannel();
      declare(channel, "q");
      CountDownLatch wakeUp = new CountDownLatch(1);
      AtomicInteger received = new AtomicInteger();
      List<com.rabbitmq.client.Connection> sleepers = new ArrayList<>();
      for (int i = 0; i < 4; i++) {
        com.rabbitmq.client.ConnectionFactory factory = TestBroker.factory(broker.port());
        factory.setTrafficListener(new StopsReading(wakeUp));
        sleepers.add(factory.newConnection());
        sleepers
            .get(i)
            .createChannel()
            .basicConsume("q", true, (tag, delivery) -> received.incrementAndGet(), tag -> {});
      }

      for (int n = 0; n < COUNT; n++) {
        channel.basicPublish("", "q", persistent().deliveryMode(1 + n % 2).build(), BODY);
      }

      assertThat(channel.messageCount("q")).isGreaterThan(COUNT / 4);
      wakeUp.countDown();
      await().atMost(Duration.ofMinutes(1)).until(() -> received.get() == COUNT);
      sleepers.forEach(sleeper -> sleeper.abort());
    }
  }

  /** Holds up the client's reading thread at its first delivery. */
  private record StopsReading(CountDownLatch wakeUp)
      implements com.rabbitmq.client.TrafficListener {
    @Override
    public void write(com.rabbitmq.client.Command command) {}

    @Override
    public void read(com.rabbitmq.client.Command command) {
      try {
        if (command.getMethod() instanceof AMQP.Basic.Deliver) {
          wakeUp.await();
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
