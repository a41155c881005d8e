package io.leveret.jms.link;

import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Connection;
import io.leveret.broker.session.Connector;
import io.leveret.broker.session.ReplyCode;
import jakarta.jms.JMSException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One user's broker connections: to the login's vhost, and to any that a destination names. */
public final class Link implements AutoCloseable {
  private final Connector connector;
  private final Login login;
  private final Connection home;
  private final Map<String, Connection> others = new ConcurrentHashMap<>();

  public Link(Connector connector, Login login) throws JMSException {
    this.connector = connector;
    this.login = login;
    try {
      this.home = connect(login.vhost());
    } catch (BrokerException e) {
      throw Failures.toJms(e);
    }
  }

  /** Connects once more with the same login. */
  public Link another() throws JMSException {
    return new Link(connector, login);
  }

  public String vhost() {
    return login.vhost();
  }

  public Connection home() {
    return home;
  }

  public boolean isOpen() {
    return !home.closed().isDone();
  }

  /** Refuses what a broker with only standard AMQP cannot do. */
  public void requireLeveret(String advice) throws JMSException {
    if (home.isPlainAmqp()) {
      throw Failures.toJms(
          ReplyCode.NOT_IMPLEMENTED.because(
              "this broker speaks only standard AMQP 0-9-1. " + advice));
    }
  }

  /** Returns the vhosts in use, the login's first. */
  List<String> vhosts() {
    return Stream.concat(Stream.of(login.vhost()), others.keySet().stream()).toList();
  }

  Connection to(@Nullable String vhost) {
    return vhost == null || vhost.equals(login.vhost())
        ? home
        : others.computeIfAbsent(vhost, this::connect);
  }

  private Connection connect(String vhost) {
    String user = login.user();
    return user == null
        ? connector.connect(vhost)
        : connector.connect(vhost, user, Objects.requireNonNullElse(login.password(), ""));
  }

  @Override
  public void close() {
    others.values().forEach(Connection::close);
    home.close();
  }
}
