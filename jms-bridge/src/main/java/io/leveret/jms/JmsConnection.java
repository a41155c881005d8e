package io.leveret.jms;

import io.leveret.broker.message.FieldTable;
import io.leveret.broker.selector.JmsHeaders;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.session.RetryPolicy;
import io.leveret.jms.destination.LeveretDestination;
import io.leveret.jms.link.Channels;
import io.leveret.jms.link.Failures;
import io.leveret.jms.link.Link;
import io.leveret.jms.link.Source;
import io.leveret.jms.message.AllowedClasses;
import io.leveret.jms.xa.ResourceManager;
import jakarta.jms.ConnectionConsumer;
import jakarta.jms.ConnectionMetaData;
import jakarta.jms.Destination;
import jakarta.jms.ExceptionListener;
import jakarta.jms.IllegalStateException;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.QueueSession;
import jakarta.jms.ServerSessionPool;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import jakarta.jms.TopicSession;
import jakarta.jms.XAQueueConnection;
import jakarta.jms.XAQueueSession;
import jakarta.jms.XASession;
import jakarta.jms.XATopicConnection;
import jakarta.jms.XATopicSession;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * A JMS connection. In a container it holds nothing of the broker's: only its session is pooled.
 */
final class JmsConnection implements XAQueueConnection, XATopicConnection {
  final AllowedClasses allowedClasses;
  final Temporaries temporaries = new Temporaries(this);
  final FailureReports failures = new FailureReports();
  private final SessionSource source;
  private final Domain domain;
  private final List<JmsSession> sessions = new CopyOnWriteArrayList<>();
  private final List<SessionPoolConsumer> poolConsumers = new CopyOnWriteArrayList<>();
  private volatile @Nullable String clientId;

  private volatile boolean used;
  private volatile boolean started;
  private volatile boolean closed;
  private @Nullable String ownId;

  interface ChannelWork {
    void on(Channels channels) throws JMSException;
  }

  JmsConnection(SessionSource source, Domain domain, AllowedClasses allowedClasses) {
    this.source = source;
    this.domain = domain;
    this.allowedClasses = allowedClasses;
    Link link = source.link();
    if (link != null) {
      CompletableFuture<Void> unused =
          link.home().closed().whenComplete((done, failure) -> lost(failure));
    }
  }

  boolean isManaged() {
    return source.link() == null;
  }

  boolean isStarted() {
    return started;
  }

  @Nullable String clientId() {
    return clientId;
  }

  /** Returns what {@code noLocal} knows this connection's messages by. */
  synchronized String origin() {
    if (ownId == null) {
      ownId = clientId != null ? clientId : UUID.randomUUID().toString();
    }
    return ownId;
  }

  RetryPolicy retry() {
    return source.retry();
  }

  ResourceManager resourceManager() {
    return source.resourceManager();
  }

  /** Holds the id by an exclusive queue. In a container, a factory's connections share theirs. */
  void claimClientId(String id) throws JMSException {
    String queue = "jms.client-id." + id;
    if (id.isEmpty() || !JmsHeaders.fitsProperty(queue)) {
      throw new InvalidClientIDException("A client id must have from 1 to 240 bytes");
    }
    try {
      if (!isManaged()) {
        withChannels(
            channels ->
                channels.use(
                    null,
                    session ->
                        BrokerException.await(
                            session.declareQueue(
                                new QueueSpec(queue, false, true, false, FieldTable.EMPTY)))));
      }
    } catch (InvalidDestinationException locked) {
      throw Failures.causedBy(
          new InvalidClientIDException("Another connection has the client id '" + id + "'"),
          locked);
    }
    clientId = id;
  }

  void withChannels(ChannelWork work) throws JMSException {
    Lease lease = source.lease();
    try {
      work.on(lease.channels());
    } finally {
      lease.release();
    }
  }

  void checkUnmanaged(String what) throws IllegalStateException {
    if (isManaged()) {
      throw new IllegalStateException(what + " is not allowed in a web or EJB container");
    }
  }

  void forget(JmsSession session) {
    sessions.remove(session);
  }

  /** Opens a session. A container decides about transactions, so there the mode says little. */
  JmsSession open(Domain sessionDomain, int mode, boolean xa) throws JMSException {
    use();
    JmsSession.checkMode(mode);
    if (isManaged() && !sessions.isEmpty()) {
      throw new IllegalStateException(
          "A connection in a web or EJB container may have only one open session");
    }
    int effective =
        isManaged() && mode != Session.DUPS_OK_ACKNOWLEDGE ? Session.AUTO_ACKNOWLEDGE : mode;
    Link link = source.link();
    if (xa && link != null) {
      link.requireLeveret("XA needs Leveret; a transacted session gives at-least-once delivery");
    }
    Lease lease = source.lease();
    JmsSession session =
        xa
            ? new JmsXaSession(this, lease, sessionDomain)
            : new JmsSession(this, lease, sessionDomain, effective);
    sessions.add(session);
    lease.onRevoked(session::abandon);
    return session;
  }

  @Override
  public Session createSession() throws JMSException {
    return createSession(Session.AUTO_ACKNOWLEDGE);
  }

  @Override
  public Session createSession(int mode) throws JMSException {
    return open(Domain.BOTH, mode, false);
  }

  @Override
  public Session createSession(boolean transacted, int mode) throws JMSException {
    return open(Domain.BOTH, transacted ? Session.SESSION_TRANSACTED : acknowledging(mode), false);
  }

  @Override
  public XASession createXASession() throws JMSException {
    return (XASession) open(Domain.BOTH, Session.AUTO_ACKNOWLEDGE, true);
  }

  @Override
  public QueueSession createQueueSession(boolean transacted, int mode) throws JMSException {
    return open(
        Domain.QUEUES, transacted ? Session.SESSION_TRANSACTED : acknowledging(mode), false);
  }

  @Override
  public XAQueueSession createXAQueueSession() throws JMSException {
    return (XAQueueSession) open(Domain.QUEUES, Session.AUTO_ACKNOWLEDGE, true);
  }

  @Override
  public TopicSession createTopicSession(boolean transacted, int mode) throws JMSException {
    return open(
        Domain.TOPICS, transacted ? Session.SESSION_TRANSACTED : acknowledging(mode), false);
  }

  @Override
  public XATopicSession createXATopicSession() throws JMSException {
    return (XATopicSession) open(Domain.TOPICS, Session.AUTO_ACKNOWLEDGE, true);
  }

  /** Older code asks for no transaction and passes 0, meaning the default. */
  private static int acknowledging(int mode) {
    return mode == Session.SESSION_TRANSACTED ? Session.AUTO_ACKNOWLEDGE : mode;
  }

  @Override
  public @Nullable String getClientID() throws JMSException {
    checkOpen();
    return clientId;
  }

  @Override
  public void setClientID(@Nullable String id) throws JMSException {
    checkOpen();
    checkUnmanaged("setClientID (give the factory a clientId instead)");
    if (used || clientId != null) {
      throw new IllegalStateException(
          "A client id can be set only once, before any other use of the connection");
    }
    claimClientId(Objects.requireNonNullElse(id, ""));
  }

  @Override
  public ConnectionMetaData getMetaData() throws JMSException {
    checkOpen();
    return new ProviderMetaData();
  }

  @Override
  public @Nullable ExceptionListener getExceptionListener() throws JMSException {
    checkOpen();
    return failures.listener();
  }

  @Override
  public void setExceptionListener(@Nullable ExceptionListener listener) throws JMSException {
    use();
    checkUnmanaged("setExceptionListener");
    failures.sendTo(listener);
  }

  @Override
  public void start() throws JMSException {
    use();
    started = true;
    sessions.forEach(session -> session.consumers.wake());
    poolConsumers.forEach(SessionPoolConsumer::wake);
  }

  @Override
  public void stop() throws JMSException {
    use();
    checkUnmanaged("stop");
    for (JmsSession session : sessions) {
      session.consumers.checkNotInListener("stop its connection");
    }
    started = false;
    sessions.forEach(session -> session.consumers.pause());
  }

  @Override
  public void close() throws JMSException {
    if (closed) {
      return;
    }
    for (JmsSession session : sessions) {
      session.checkMayClose();
    }
    started = false;
    Link link = source.link();
    try {
      // Until it returns, a running listener may use any of the sessions.
      sessions.forEach(session -> session.consumers.pause());
      poolConsumers.forEach(SessionPoolConsumer::close);
      for (JmsSession session : sessions) {
        session.close();
      }
      if (link == null || link.isOpen()) {
        temporaries.deleteAll();
      }
    } finally {
      closed = true;
      if (link != null) {
        link.close();
      }
    }
  }

  @Override
  public ConnectionConsumer createConnectionConsumer(
      Destination from, @Nullable String selector, ServerSessionPool pool, int max)
      throws JMSException {
    return feed(pool, max, from, selector, null, false);
  }

  @Override
  public ConnectionConsumer createConnectionConsumer(
      Queue from, @Nullable String selector, ServerSessionPool pool, int max) throws JMSException {
    return feed(pool, max, from, selector, null, false);
  }

  @Override
  public ConnectionConsumer createConnectionConsumer(
      Topic from, @Nullable String selector, ServerSessionPool pool, int max) throws JMSException {
    return feed(pool, max, from, selector, null, false);
  }

  @Override
  public ConnectionConsumer createDurableConnectionConsumer(
      Topic from, String name, @Nullable String selector, ServerSessionPool pool, int max)
      throws JMSException {
    return feed(pool, max, from, selector, name, true);
  }

  @Override
  public ConnectionConsumer createSharedConnectionConsumer(
      Topic from, String name, @Nullable String selector, ServerSessionPool pool, int max)
      throws JMSException {
    return feed(pool, max, from, selector, name, false);
  }

  @Override
  public ConnectionConsumer createSharedDurableConnectionConsumer(
      Topic from, String name, @Nullable String selector, ServerSessionPool pool, int max)
      throws JMSException {
    return feed(pool, max, from, selector, name, true);
  }

  private ConnectionConsumer feed(
      ServerSessionPool pool,
      int maxMessages,
      Destination destination,
      @Nullable String selector,
      @Nullable String name,
      boolean durable)
      throws JMSException {
    use();
    checkUnmanaged("A ConnectionConsumer");
    Source wanted = Source.of(LeveretDestination.from(destination).location(), selector, null);
    if (name != null) {
      domain.require(Domain.TOPICS);
      wanted = wanted.named(clientId, name, durable, true);
    }
    SessionPoolConsumer consumer =
        new SessionPoolConsumer(this, source.lease(), wanted, pool, maxMessages);
    poolConsumers.add(consumer);
    return consumer.start();
  }

  private void lost(@Nullable Throwable failure) {
    if (failure != null) {
      sessions.forEach(session -> session.consumers.wake());
      failures.report(Failures.toJms(BrokerException.from(failure)));
    }
  }

  private void use() throws IllegalStateException {
    checkOpen();
    used = true;
  }

  private void checkOpen() throws IllegalStateException {
    if (closed) {
      throw new IllegalStateException("The connection is closed");
    }
  }
}
