package io.leveret.broker.engine.flow;

import static io.leveret.broker.testing.Amqp.persistent;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import io.leveret.broker.testing.BrokerProcess;
import io.leveret.broker.testing.TestBroker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs in a JVM so small that it would fail if a whole burst entered all its queues at once. */
class WideFanoutTest {
  private static final int QUEUES = 1_000;
  private static final int COUNT = 1_000;

  @TempDir Path folder;

  @ParameterizedTest(name = "delayed by {0} ms")
  @ValueSource(ints = {0, 200})
  void aBurstOfSmallMessagesToManyQueuesCostsBoundedMemory(int delayMs) throws Exception {
    try (BrokerProcess broker =
            new BrokerProcess(folder, "-Xmx48m", "-XX:+ExitOnOutOfMemoryError");
        var client = TestBroker.factory(broker.port()).newConnection()) {
      Channel channel = client.createChannel();
      channel.exchangeDeclare(
          "wide", "x-delayed-message", true, false, Map.of("x-delayed-type", "fanout"));
      for (int q = 0; q < QUEUES; q++) {
        channel.queueDeclareNoWait(
            "q" + q, false, false, false, Map.of("x-max-length", q == 0 ? COUNT : 1));
        channel.queueBindNoWait("q" + q, "wide", "", null);
      }
      AMQP.BasicProperties properties = persistent().headers(Map.of("x-delay", delayMs)).build();

      for (int n = 0; n < COUNT; n++) {
        channel.basicPublish("wide", "", properties, new byte[0]);
      }

      await().atMost(Duration.ofMinutes(1)).until(() -> channel.messageCount("q0") == COUNT);
    }
  }
}
