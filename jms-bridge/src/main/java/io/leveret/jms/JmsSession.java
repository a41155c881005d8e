package io.leveret.jms;

import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.ReplyCode;
import io.leveret.broker.session.Transaction;
import io.leveret.jms.link.Channels;
import io.leveret.jms.link.Failures;
import io.leveret.jms.link.Source;
import io.leveret.jms.message.JmsMessage;
import io.leveret.jms.message.MessageReader;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import jakarta.jms.MessageListener;
import jakarta.jms.TransactionRolledBackException;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A session's transactions, acknowledgements and life. */
class JmsSession extends SessionFactories {
  final Consumers consumers = new Consumers(this);
  final AsyncSends asyncSends = new AsyncSends();
  private final int mode;
  private final AtomicBoolean closed = new AtomicBoolean();
  private final AtomicInteger recoveries = new AtomicInteger();
  private volatile @Nullable MessageListener serverListener;
  private volatile Failures.@Nullable Action assigned;

  JmsSession(JmsConnection connection, Lease lease, Domain domain, int mode) throws JMSException {
    super(connection, lease, domain);
    this.mode = mode;
    if (mode == SESSION_TRANSACTED) {
      begin();
    }
  }

  static void checkMode(int mode) throws JMSException {
    if (mode < SESSION_TRANSACTED || mode > DUPS_OK_ACKNOWLEDGE) {
      throw new JMSException("There is no session mode " + mode);
    }
  }

  @Override
  final JmsSession session() {
    return this;
  }

  @Override
  final void checkOpen() throws IllegalStateException {
    if (isClosed()) {
      throw new IllegalStateException("The session is closed");
    }
  }

  final boolean isClosed() {
    return closed.get();
  }

  final boolean clientAcknowledges() {
    return mode == CLIENT_ACKNOWLEDGE;
  }

  final int recoveries() {
    return recoveries.get();
  }

  final void acknowledge() throws JMSException {
    checkOpen();
    if (clientAcknowledges()) {
      lease.channels().settleAll(true);
    }
  }

  final JmsMessage read(Delivery delivery, Source source) {
    return MessageReader.read(
        delivery, source.location().vhost(), connection.allowedClasses, this::acknowledge);
  }

  /** Gives {@link #run} its work. */
  final void assign(Failures.Action work) {
    assigned = work;
  }

  @Override
  public boolean getTransacted() throws JMSException {
    return getAcknowledgeMode() == SESSION_TRANSACTED;
  }

  @Override
  public int getAcknowledgeMode() throws JMSException {
    checkOpen();
    return mode;
  }

  @Override
  public void commit() throws JMSException {
    Transaction ending = end("commit");
    try {
      BrokerException.await(ending.commit());
    } catch (BrokerException e) {
      throw e.code() == ReplyCode.PRECONDITION_FAILED
          ? Failures.causedBy(new TransactionRolledBackException(e.getMessage()), e)
          : Failures.toJms(e);
    }
  }

  @Override
  public void rollback() throws JMSException {
    rollBack(end("roll back"));
  }

  @Override
  public void recover() throws JMSException {
    if (getTransacted()) {
      throw new IllegalStateException("A transacted session rolls back; it cannot recover");
    }
    recoveries.incrementAndGet();
    lease.channels().settleAll(false);
  }

  @Override
  public @Nullable MessageListener getMessageListener() throws JMSException {
    checkOpen();
    return serverListener;
  }

  @Override
  public void setMessageListener(@Nullable MessageListener listener) throws JMSException {
    checkOpen();
    connection.checkUnmanaged("setMessageListener");
    serverListener = listener;
  }

  @Override
  public void run() {
    Failures.Action work = assigned;
    assigned = null;
    if (work != null) {
      Failures.runUnchecked(work);
    }
  }

  final void checkMayClose() throws IllegalStateException {
    consumers.checkNotInListener("close its session or connection");
    asyncSends.checkNotInListener("close its session or connection");
  }

  @Override
  public void close() throws JMSException {
    if (isClosed()) {
      return;
    }
    checkMayClose();
    // Listeners that are running may use the session until they return.
    consumers.close();
    asyncSends.close();
    if (closed.compareAndSet(false, true)) {
      connection.forget(this);
      try {
        Transaction open = mode == SESSION_TRANSACTED ? lease.channels().transaction() : null;
        if (open != null && lease.channels().link().isOpen()) {
          rollBack(open);
        }
      } finally {
        lease.release();
      }
    }
  }

  /** Closes a pooled session whose channels the container has taken back. */
  final void abandon() {
    closed.set(true);
    consumers.close();
    connection.forget(this);
  }

  private void begin() throws JMSException {
    Channels channels = lease.channels();
    channels.enlist(channels.use(null, session -> channels.link().home().begin()));
  }

  /** Starts the next transaction, and returns the one that it replaces. */
  private Transaction end(String verb) throws JMSException {
    if (!getTransacted()) {
      throw new IllegalStateException("The session has no transaction of its own to " + verb);
    }
    asyncSends.checkNotInListener(verb);
    asyncSends.awaitAll();
    synchronized (lease.channels()) {
      Transaction ending = Objects.requireNonNull(lease.channels().transaction());
      begin();
      return ending;
    }
  }

  private static void rollBack(Transaction transaction) throws JMSException {
    try {
      BrokerException.await(transaction.rollback());
    } catch (BrokerException e) {
      throw Failures.toJms(e);
    }
  }
}
