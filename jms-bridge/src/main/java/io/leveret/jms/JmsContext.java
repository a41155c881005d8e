package io.leveret.jms;

import static io.leveret.jms.link.Failures.runUnchecked;
import static io.leveret.jms.link.Failures.unchecked;
import static io.leveret.jms.link.Failures.uncheckedOrNull;

import io.leveret.jms.link.Failures;
import jakarta.jms.BytesMessage;
import jakarta.jms.ConnectionMetaData;
import jakarta.jms.Destination;
import jakarta.jms.ExceptionListener;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.StreamMessage;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import jakarta.jms.XAJMSContext;
import jakarta.jms.XASession;
import java.io.Serializable;
import java.util.concurrent.atomic.AtomicInteger;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/** The simplified API. Its session opens on first use, so that a client id can be set before. */
class JmsContext implements JMSContext {
  private final JmsConnection connection;
  private final AtomicInteger connectionUsers;
  private final int mode;
  private @Nullable JmsSession session;
  private boolean autoStart = true;
  private volatile boolean closed;

  /** A context whose transactions a transaction manager ends. */
  static final class Xa extends JmsContext implements XAJMSContext {
    Xa(JmsConnection connection) {
      super(connection, SESSION_TRANSACTED);
    }

    @Override
    public JMSContext getContext() {
      return this;
    }

    @Override
    public XAResource getXAResource() {
      return ((XASession) unchecked(this::session)).getXAResource();
    }
  }

  JmsContext(JmsConnection connection, int mode) {
    this(connection, mode, new AtomicInteger());
  }

  private JmsContext(JmsConnection connection, int mode, AtomicInteger connectionUsers) {
    this.connection = connection;
    this.mode = mode;
    this.connectionUsers = connectionUsers;
    connectionUsers.incrementAndGet();
  }

  final synchronized JmsSession session() throws JMSException {
    JmsConnection open = connection();
    // A container may take a pooled session back between transactions.
    if (session == null || (session.isClosed() && open.isManaged())) {
      session = open.open(Domain.BOTH, mode, this instanceof Xa);
    }
    return session;
  }

  private JmsConnection connection() throws IllegalStateException {
    if (closed) {
      throw new IllegalStateException("The context is closed");
    }
    return connection;
  }

  private JMSConsumer consume(Failures.Call<MessageConsumer> create) {
    return unchecked(
        () -> {
          JmsConsumer consumer = (JmsConsumer) create.call();
          if (autoStart) {
            connection.start();
          }
          return new ContextConsumer(consumer);
        });
  }

  @Override
  public JMSContext createContext(int sessionMode) {
    runUnchecked(
        () -> {
          connection().checkUnmanaged("createContext");
          JmsSession.checkMode(sessionMode);
        });
    return new JmsContext(connection, sessionMode, connectionUsers);
  }

  @Override
  public JMSProducer createProducer() {
    unchecked(this::session);
    return new ContextProducer(this);
  }

  @Override
  public void setAutoStart(boolean autoStart) {
    unchecked(this::connection);
    this.autoStart = autoStart;
  }

  @Override
  public boolean getAutoStart() {
    unchecked(this::connection);
    return autoStart;
  }

  @Override
  public void close() {
    runUnchecked(
        () -> {
          JmsSession open;
          synchronized (this) {
            open = session;
          }
          if (open != null) {
            open.close();
          }
          if (markClosed() && connectionUsers.decrementAndGet() == 0) {
            connection.close();
          }
        });
  }

  private synchronized boolean markClosed() {
    boolean wasOpen = !closed;
    closed = true;
    return wasOpen;
  }

  @Override
  public @Nullable String getClientID() {
    return uncheckedOrNull(() -> connection().getClientID());
  }

  @Override
  public void setClientID(String id) {
    runUnchecked(() -> connection().setClientID(id));
  }

  @Override
  public ConnectionMetaData getMetaData() {
    return unchecked(() -> connection().getMetaData());
  }

  @Override
  public @Nullable ExceptionListener getExceptionListener() {
    return uncheckedOrNull(() -> connection().getExceptionListener());
  }

  @Override
  public void setExceptionListener(@Nullable ExceptionListener listener) {
    runUnchecked(() -> connection().setExceptionListener(listener));
  }

  @Override
  public void start() {
    runUnchecked(() -> connection().start());
  }

  @Override
  public void stop() {
    runUnchecked(() -> connection().stop());
  }

  @Override
  public int getSessionMode() {
    return unchecked(() -> session().getAcknowledgeMode());
  }

  @Override
  public boolean getTransacted() {
    return unchecked(() -> session().getTransacted());
  }

  @Override
  public void commit() {
    runUnchecked(() -> session().commit());
  }

  @Override
  public void rollback() {
    runUnchecked(() -> session().rollback());
  }

  @Override
  public void recover() {
    runUnchecked(() -> session().recover());
  }

  @Override
  public void acknowledge() {
    runUnchecked(() -> session().acknowledge());
  }

  @Override
  public Message createMessage() {
    return unchecked(() -> session().createMessage());
  }

  @Override
  public BytesMessage createBytesMessage() {
    return unchecked(() -> session().createBytesMessage());
  }

  @Override
  public MapMessage createMapMessage() {
    return unchecked(() -> session().createMapMessage());
  }

  @Override
  public StreamMessage createStreamMessage() {
    return unchecked(() -> session().createStreamMessage());
  }

  @Override
  public ObjectMessage createObjectMessage() {
    return unchecked(() -> session().createObjectMessage());
  }

  @Override
  public ObjectMessage createObjectMessage(@Nullable Serializable object) {
    return unchecked(() -> session().createObjectMessage(object));
  }

  @Override
  public TextMessage createTextMessage() {
    return unchecked(() -> session().createTextMessage());
  }

  @Override
  public TextMessage createTextMessage(@Nullable String text) {
    return unchecked(() -> session().createTextMessage(text));
  }

  @Override
  public Queue createQueue(String name) {
    return unchecked(() -> session().createQueue(name));
  }

  @Override
  public Topic createTopic(String name) {
    return unchecked(() -> session().createTopic(name));
  }

  @Override
  public TemporaryQueue createTemporaryQueue() {
    return unchecked(() -> session().createTemporaryQueue());
  }

  @Override
  public TemporaryTopic createTemporaryTopic() {
    return unchecked(() -> session().createTemporaryTopic());
  }

  @Override
  public QueueBrowser createBrowser(Queue queue) {
    return unchecked(() -> session().createBrowser(queue));
  }

  @Override
  public QueueBrowser createBrowser(Queue queue, @Nullable String selector) {
    return unchecked(() -> session().createBrowser(queue, selector));
  }

  @Override
  public void unsubscribe(String name) {
    runUnchecked(() -> session().unsubscribe(name));
  }

  @Override
  public JMSConsumer createConsumer(Destination from) {
    return consume(() -> session().createConsumer(from));
  }

  @Override
  public JMSConsumer createConsumer(Destination from, @Nullable String selector) {
    return consume(() -> session().createConsumer(from, selector));
  }

  @Override
  public JMSConsumer createConsumer(Destination from, @Nullable String selector, boolean noLocal) {
    return consume(() -> session().createConsumer(from, selector, noLocal));
  }

  @Override
  public JMSConsumer createDurableConsumer(Topic topic, String name) {
    return consume(() -> session().createDurableConsumer(topic, name));
  }

  @Override
  public JMSConsumer createDurableConsumer(
      Topic topic, String name, @Nullable String selector, boolean noLocal) {
    return consume(() -> session().createDurableConsumer(topic, name, selector, noLocal));
  }

  @Override
  public JMSConsumer createSharedConsumer(Topic topic, String name) {
    return consume(() -> session().createSharedConsumer(topic, name));
  }

  @Override
  public JMSConsumer createSharedConsumer(Topic topic, String name, @Nullable String selector) {
    return consume(() -> session().createSharedConsumer(topic, name, selector));
  }

  @Override
  public JMSConsumer createSharedDurableConsumer(Topic topic, String name) {
    return consume(() -> session().createSharedDurableConsumer(topic, name));
  }

  @Override
  public JMSConsumer createSharedDurableConsumer(
      Topic topic, String name, @Nullable String selector) {
    return consume(() -> session().createSharedDurableConsumer(topic, name, selector));
  }
}
