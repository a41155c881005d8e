package io.leveret.adapter.bridge;

import io.leveret.jms.destination.LeveretDestination;
import io.leveret.jms.destination.LeveretTopic;
import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import jakarta.jms.XASession;
import javax.naming.NamingException;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/** One side of a bridge: a connection, its session, and a consumer or a producer. */
final class End implements AutoCloseable {
  /** Makes the session. */
  interface Opener {
    Session open() throws JMSException;
  }

  /** Finds the destination. */
  interface Finder {
    Destination in(Session session) throws JMSException, NamingException;
  }

  final Session session;
  private final Connection connection;
  private final Destination destination;
  private final BridgeSpec spec;
  private @Nullable MessageConsumer consumer;
  private @Nullable MessageProducer producer;

  private End(Connection connection, Session session, Destination destination, BridgeSpec spec) {
    this.connection = connection;
    this.session = session;
    this.destination = destination;
    this.spec = spec;
  }

  /** Takes the connection over, and closes it if the rest fails. */
  static End open(
      Connection connection,
      @Nullable String clientId,
      Opener opener,
      Finder finder,
      BridgeSpec spec)
      throws JMSException, NamingException {
    try {
      if (clientId != null) {
        connection.setClientID(clientId);
      }
      Session session = opener.open();
      return new End(connection, session, finder.in(session), spec);
    } catch (JMSException | NamingException | RuntimeException e) {
      try (connection) {
        throw e;
      }
    }
  }

  XAResource resource() {
    return ((XASession) session).getXAResource();
  }

  /** Starts consuming at the first call, so that nothing is fetched ahead of a recovery. */
  MessageConsumer consumer() throws JMSException {
    if (consumer == null) {
      // A subscription must last while the bridge is down.
      Topic topic = topic();
      String name = "bridge-" + spec.name();
      if (topic == null) {
        consumer = session.createConsumer(destination, spec.selector());
      } else if (connection.getClientID() != null) {
        consumer = session.createDurableSubscriber(topic, name, spec.selector(), false);
      } else {
        consumer = session.createSharedDurableConsumer(topic, name, spec.selector());
      }
      connection.start();
    }
    return consumer;
  }

  MessageProducer producer() throws JMSException {
    if (producer == null) {
      producer = session.createProducer(destination);
    }
    return producer;
  }

  private @Nullable Topic topic() throws JMSException {
    if (destination instanceof LeveretDestination ours) {
      return ours.location().isQueue() ? null : new LeveretTopic(ours.location().path());
    }
    return destination instanceof Topic topic && !(destination instanceof Queue) ? topic : null;
  }

  @Override
  public void close() throws JMSException {
    connection.close();
  }
}
