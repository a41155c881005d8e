package io.leveret.jms;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import io.leveret.broker.Broker;
import io.leveret.broker.settings.Settings;
import io.leveret.jms.client.RemoteConnectionFactory;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A real broker for each test, with JMS and AMQP clients that end with it. */
final class TestBroker implements BeforeEachCallback, AfterEachCallback {
  private final Deque<AutoCloseable> open = new ArrayDeque<>();
  final Map<String, String> settings = new HashMap<>();
  private Path folder;
  private Broker broker;
  private final String remoteOptions;
  LeveretConnectionFactory factory;

  TestBroker() {
    this(null);
  }

  /** Given the options of an address, JMS clients come by the network. */
  TestBroker(String remoteOptions) {
    this.remoteOptions = remoteOptions;
  }

  /** Makes it a cluster of one, whose clients go through the relay as a follower's do. */
  TestBroker inCluster() {
    for (int port = 32_000 + (int) (ProcessHandle.current().pid() % 700); ; port++) {
      try (ServerSocket free = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        settings.put("cluster.nodes", "a=127.0.0.1:" + free.getLocalPort());
        settings.putAll(Map.of("node.name", "a", "cluster.secret", "sixteen-or-more-characters"));
        return this;
      } catch (IOException taken) {
        assertThat(port).isLessThan(32_768);
      }
    }
  }

  Broker running() {
    return broker;
  }

  int port() {
    return broker.amqpAddress().getPort();
  }

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    folder = Files.createTempDirectory("leveret");
    start();
  }

  @Override
  public void afterEach(ExtensionContext context) throws Exception {
    stop();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }

  /** Stops the broker under its clients' feet, and starts it on the same data. */
  void restart() {
    broker.close();
    start();
  }

  JMSContext context() {
    return context(JMSContext.AUTO_ACKNOWLEDGE);
  }

  JMSContext context(int mode) {
    return closing(factory.createContext(mode));
  }

  Channel amqp() throws Exception {
    com.rabbitmq.client.ConnectionFactory client = new com.rabbitmq.client.ConnectionFactory();
    client.setHost("127.0.0.1");
    client.setPort(broker.amqpAddress().getPort());
    return closing(client.newConnection()).createChannel();
  }

  <T extends AutoCloseable> T closing(T resource) {
    open.push(resource);
    return resource;
  }

  private void start() {
    settings.putAll(
        Map.of("data.dir", folder.toString(), "management.port", "0", "amqp.port", "0"));
    broker = Broker.start(Settings.load(settings));
    factory =
        remoteOptions == null
            ? new LeveretConnectionFactory(broker.connector())
            : new RemoteConnectionFactory("amqp://127.0.0.1:" + port() + "?" + remoteOptions);
  }

  private void stop() throws Exception {
    try {
      while (!open.isEmpty()) {
        open.pop().close();
      }
    } finally {
      broker.close();
    }
  }
}
