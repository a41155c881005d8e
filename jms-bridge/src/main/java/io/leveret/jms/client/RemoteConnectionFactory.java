package io.leveret.jms.client;

import io.leveret.broker.remote.RemoteConnector;
import io.leveret.jms.LeveretConnectionFactory;
import javax.net.ssl.SSLContext;

/** Connects to Leveret or RabbitMQ over AMQP 0-9-1, as {@code docs/remote-jms.md} describes. */
public final class RemoteConnectionFactory extends LeveretConnectionFactory {
  /**
   * Takes {@code amqp://} or {@code amqps://} addresses, with commas between them.
   *
   * @throws IllegalArgumentException if one is malformed
   */
  public RemoteConnectionFactory(String addresses) {
    this(new RemoteConnector(addresses));
  }

  /** Takes keys and authorities in place of the JVM's own, and only {@code amqps://} addresses. */
  public RemoteConnectionFactory(String addresses, SSLContext tls) {
    this(new RemoteConnector(addresses, tls).requireTls());
  }

  private RemoteConnectionFactory(RemoteConnector connector) {
    super(connector);
    setVhost(connector.vhost());
  }
}
