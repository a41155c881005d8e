package io.leveret.jms;

import io.leveret.jms.link.Failures;
import io.leveret.jms.message.AllowedClasses;
import jakarta.jms.Connection;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.QueueConnection;
import jakarta.jms.QueueConnectionFactory;
import jakarta.jms.TopicConnection;
import jakarta.jms.TopicConnectionFactory;
import org.jspecify.annotations.Nullable;

/** Every way to ask for a connection or a context, reduced to one. For the resource adapter. */
public abstract class ConnectionFactoryBase
    implements QueueConnectionFactory, TopicConnectionFactory {
  /** Logs in, as the factory's own user if none is given. */
  protected abstract SessionSource open(@Nullable String user, @Nullable String password)
      throws JMSException;

  /** Returns the client id that every connection gets, if there is one. */
  protected abstract @Nullable String clientId();

  protected abstract AllowedClasses allowedClasses() throws JMSException;

  final JmsConnection connect(Domain domain, @Nullable String user, @Nullable String password)
      throws JMSException {
    JmsConnection connection = new JmsConnection(open(user, password), domain, allowedClasses());
    String clientId = clientId();
    if (clientId != null) {
      try {
        connection.claimClientId(clientId);
      } catch (JMSException e) {
        connection.close();
        throw e;
      }
    }
    return connection;
  }

  @Override
  public Connection createConnection() throws JMSException {
    return createConnection(null, null);
  }

  @Override
  public Connection createConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return connect(Domain.BOTH, user, password);
  }

  @Override
  public QueueConnection createQueueConnection() throws JMSException {
    return createQueueConnection(null, null);
  }

  @Override
  public QueueConnection createQueueConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return connect(Domain.QUEUES, user, password);
  }

  @Override
  public TopicConnection createTopicConnection() throws JMSException {
    return createTopicConnection(null, null);
  }

  @Override
  public TopicConnection createTopicConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return connect(Domain.TOPICS, user, password);
  }

  @Override
  public JMSContext createContext() {
    return createContext(JMSContext.AUTO_ACKNOWLEDGE);
  }

  @Override
  public JMSContext createContext(int sessionMode) {
    return createContext(null, null, sessionMode);
  }

  @Override
  public JMSContext createContext(@Nullable String user, @Nullable String password) {
    return createContext(user, password, JMSContext.AUTO_ACKNOWLEDGE);
  }

  @Override
  public JMSContext createContext(
      @Nullable String user, @Nullable String password, int sessionMode) {
    Failures.runUnchecked(() -> JmsSession.checkMode(sessionMode));
    return new JmsContext(
        Failures.unchecked(() -> connect(Domain.BOTH, user, password)), sessionMode);
  }
}
