package io.leveret.jms;

import io.leveret.jms.xa.SessionResource;
import jakarta.jms.JMSException;
import jakarta.jms.QueueSession;
import jakarta.jms.Session;
import jakarta.jms.TopicSession;
import jakarta.jms.TransactionInProgressException;
import jakarta.jms.XAQueueSession;
import jakarta.jms.XATopicSession;
import javax.transaction.xa.XAResource;

/**
 * A session whose transactions a transaction manager ends. Outside one it acknowledges by itself.
 */
final class JmsXaSession extends JmsSession implements XAQueueSession, XATopicSession {
  private final XAResource resource;

  JmsXaSession(JmsConnection connection, Lease lease, Domain domain) throws JMSException {
    super(connection, lease, domain, AUTO_ACKNOWLEDGE);
    this.resource = new SessionResource(connection.resourceManager(), lease.channels());
  }

  @Override
  public XAResource getXAResource() {
    return resource;
  }

  @Override
  public Session getSession() {
    return this;
  }

  @Override
  public QueueSession getQueueSession() {
    return this;
  }

  @Override
  public TopicSession getTopicSession() {
    return this;
  }

  @Override
  public int getAcknowledgeMode() throws JMSException {
    checkOpen();
    return SESSION_TRANSACTED;
  }

  @Override
  public void commit() throws JMSException {
    throw new TransactionInProgressException("Only the transaction manager commits an XA session");
  }

  @Override
  public void rollback() throws JMSException {
    throw new TransactionInProgressException(
        "Only the transaction manager rolls back an XA session");
  }
}
