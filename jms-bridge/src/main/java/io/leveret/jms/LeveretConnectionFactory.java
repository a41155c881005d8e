package io.leveret.jms;

import io.leveret.broker.session.Connector;
import io.leveret.broker.session.RetryPolicy;
import io.leveret.jms.link.Channels;
import io.leveret.jms.link.Failures;
import io.leveret.jms.link.Link;
import io.leveret.jms.link.Login;
import io.leveret.jms.message.AllowedClasses;
import io.leveret.jms.xa.ResourceManager;
import jakarta.jms.JMSException;
import jakarta.jms.XAConnection;
import jakarta.jms.XAJMSContext;
import jakarta.jms.XAQueueConnection;
import jakarta.jms.XAQueueConnectionFactory;
import jakarta.jms.XATopicConnection;
import jakarta.jms.XATopicConnectionFactory;
import org.jspecify.annotations.Nullable;

/**
 * Connects to a broker without a container. Share one factory, so that its XA sessions can join.
 */
public class LeveretConnectionFactory extends ConnectionFactoryBase
    implements XAQueueConnectionFactory, XATopicConnectionFactory {
  private final Connector connector;
  private final ResourceManager manager = ResourceManager.selfTimed();
  private volatile Login login = new Login("/", null, null);
  private volatile @Nullable String clientId;
  private volatile AllowedClasses allowedClasses = AllowedClasses.DEFAULT;
  private volatile RetryPolicy retry = Consumers.RETRY;

  private record OwnLink(Link link, ResourceManager resourceManager, RetryPolicy retry)
      implements SessionSource {
    @Override
    public Lease lease() throws JMSException {
      return new Lease(new Channels(link), lease -> lease.channels().close());
    }
  }

  public LeveretConnectionFactory(Connector connector) {
    this.connector = connector;
  }

  public final void setVhost(String vhost) {
    login = new Login(vhost, login.user(), login.password());
  }

  /** Sets the user of connections that name none. */
  public void setLogin(String user, String password) {
    login = login.as(user, password);
  }

  public void setClientId(@Nullable String clientId) {
    this.clientId = clientId;
  }

  /** Allows more classes in an ObjectMessage; see {@link AllowedClasses}. */
  public void setJmsAllowedClasses(String patterns) {
    allowedClasses = new AllowedClasses(patterns);
  }

  /** Sets what follows a failed delivery, in place of ten attempts with no wait. */
  public void setRetryPolicy(RetryPolicy retry) {
    this.retry = retry;
  }

  @Override
  protected SessionSource open(@Nullable String user, @Nullable String password)
      throws JMSException {
    return new OwnLink(new Link(connector, login.as(user, password)), manager, retry);
  }

  @Override
  protected @Nullable String clientId() {
    return clientId;
  }

  @Override
  protected AllowedClasses allowedClasses() {
    return allowedClasses;
  }

  @Override
  public XAConnection createXAConnection() throws JMSException {
    return createXAConnection(null, null);
  }

  @Override
  public XAConnection createXAConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return connect(Domain.BOTH, user, password);
  }

  @Override
  public XAQueueConnection createXAQueueConnection() throws JMSException {
    return createXAQueueConnection(null, null);
  }

  @Override
  public XAQueueConnection createXAQueueConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return connect(Domain.QUEUES, user, password);
  }

  @Override
  public XATopicConnection createXATopicConnection() throws JMSException {
    return createXATopicConnection(null, null);
  }

  @Override
  public XATopicConnection createXATopicConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return connect(Domain.TOPICS, user, password);
  }

  @Override
  public XAJMSContext createXAContext() {
    return createXAContext(null, null);
  }

  @Override
  public XAJMSContext createXAContext(@Nullable String user, @Nullable String password) {
    return new JmsContext.Xa(Failures.unchecked(() -> connect(Domain.BOTH, user, password)));
  }
}
