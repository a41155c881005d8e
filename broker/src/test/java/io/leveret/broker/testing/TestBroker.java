package io.leveret.broker.testing;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import io.leveret.broker.Broker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A real broker for each test, on a free port and in a folder of its own, with real clients. */
public final class TestBroker implements BeforeEachCallback, AfterEachCallback {
  private final Map<String, String> settings =
      new HashMap<>(Map.of("management.port", "0", "amqp.port", "0"));
  private final List<Connection> clients = new ArrayList<>();
  private Path folder;
  private Broker broker;

  /** Sets a setting for the next start. */
  public TestBroker with(String key, String value) {
    settings.put(key, value);
    return this;
  }

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    folder = Files.createTempDirectory("leveret-test");
    settings.put("data.dir", folder.toString());
    if (Boolean.getBoolean("relayed")) {
      // A cluster of one, whose clients go through the relay as a follower's do.
      settings.putAll(
          Map.of(
              "node.name",
              "a",
              "cluster.nodes",
              "a=" + TestCluster.freeAddress(),
              "cluster.secret",
              TestCluster.SECRET));
      settings.putIfAbsent("default.queue.type", "classic");
    }
    start();
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    stop();
    TestCluster.delete(folder);
  }

  public void start() {
    broker = Broker.start(settings);
  }

  public void stop() {
    clients.forEach(client -> client.abort(1_000));
    clients.clear();
    broker.close();
  }

  public void restart() {
    stop();
    start();
  }

  public Broker broker() {
    return broker;
  }

  public Path folder() {
    return folder;
  }

  public int port() {
    return broker.amqpAddress().getPort();
  }

  public static ConnectionFactory factory(int port) {
    ConnectionFactory factory = new ConnectionFactory();
    factory.setHost("127.0.0.1");
    factory.setPort(port);
    factory.setAutomaticRecoveryEnabled(false);
    factory.setChannelRpcTimeout(60_000);
    return factory;
  }

  /** Opens a connection that is closed with the broker. */
  public Connection connect() throws IOException, TimeoutException {
    Connection client = factory(port()).newConnection();
    clients.add(client);
    return client;
  }

  /** Opens a channel on a connection of its own. */
  public Channel channel() throws IOException, TimeoutException {
    return connect().createChannel();
  }
}
