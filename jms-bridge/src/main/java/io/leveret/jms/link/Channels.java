package io.leveret.jms.link;

import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Connection;
import io.leveret.broker.session.ReplyCode;
import io.leveret.broker.session.Session;
import io.leveret.broker.session.Transaction;
import io.leveret.jms.destination.Location;
import io.leveret.jms.message.MessageWriter;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import jakarta.jms.ResourceAllocationException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The broker sessions behind one JMS session, one for each vhost in use, and the transaction that
 * they are in. Its monitor keeps the broker's rule of one thread at a time. It is never held while
 * waiting for a message or for flow control, so a close or a rollback always gets in.
 */
public final class Channels implements AutoCloseable {
  private static final Duration MAX_BLOCKED = Duration.ofSeconds(60);

  private final Link link;
  private final Session home;
  private final Map<Connection, Session> sessions = new HashMap<>();
  private final MessageWriter writer = new MessageWriter();
  private @Nullable Transaction transaction;
  private boolean closed;

  /** Work on a broker session. */
  public interface Use<T extends @Nullable Object> {
    T on(Session session) throws JMSException;
  }

  public Channels(Link link) throws JMSException {
    this.link = link;
    try {
      this.home = link.home().openSession();
    } catch (BrokerException e) {
      throw Failures.toJms(e);
    }
    sessions.put(link.home(), home);
  }

  public Link link() {
    return link;
  }

  public MessageWriter writer() {
    return writer;
  }

  /** Runs work on the session of a vhost, where null means the connection's own. */
  public synchronized <T extends @Nullable Object> T use(@Nullable String vhost, Use<T> use)
      throws JMSException {
    if (closed) {
      throw new IllegalStateException("The session is closed");
    }
    try {
      return use.on(vhost == null ? home : sessions.computeIfAbsent(link.to(vhost), this::open));
    } catch (BrokerException e) {
      throw Failures.toJms(e);
    }
  }

  /** Puts later work into a transaction, or with null into none. */
  public synchronized void enlist(@Nullable Transaction next) {
    transaction = next;
    if (!closed) {
      sessions.values().forEach(session -> session.enlist(next));
    }
  }

  public synchronized @Nullable Transaction transaction() {
    return transaction;
  }

  /** Acks every unsettled delivery, or requeues each with an attempt counted. */
  public synchronized void settleAll(boolean succeeded) throws JMSException {
    try {
      for (Session session : closed ? List.<Session>of() : sessions.values()) {
        if (succeeded) {
          session.ack(0, true);
        } else {
          session.nack(0, true, true);
        }
        session.flush();
      }
    } catch (BrokerException e) {
      throw Failures.toJms(e);
    }
  }

  /** Waits while flow control holds publishers back, unless the caller gives up first. */
  public void awaitCredit(Location target, BooleanSupplier abandoned) throws JMSException {
    try {
      Connection connection = link.to(target.vhost());
      CompletableFuture<Void> credit = connection.mayPublish();
      for (long waitedMs = 0; !credit.isDone(); waitedMs += 50) {
        if (abandoned.getAsBoolean()) {
          throw closedWhileHeldBack();
        } else if (waitedMs >= MAX_BLOCKED.toMillis()) {
          throw new ResourceAllocationException(
              "The broker took no messages for %d s: %s"
                  .formatted(
                      MAX_BLOCKED.toSeconds(),
                      Objects.requireNonNullElse(
                          connection.alarm(), "it is behind with its writes")));
        }
        awaitBriefly(credit);
      }
    } catch (BrokerException e) {
      throw abandoned.getAsBoolean() ? closedWhileHeldBack() : Failures.toJms(e);
    }
  }

  private static JMSException closedWhileHeldBack() {
    return new IllegalStateException("The session was closed while flow control held a send back");
  }

  /**
   * Sends a message, and declares its destination if that is missing. A queue must take it, while a
   * topic need have no subscriber.
   */
  public CompletableFuture<Void> send(
      Location target, io.leveret.broker.message.Message message, long notBeforeMs)
      throws JMSException {
    return send(target, message, notBeforeMs, false);
  }

  /** Sends, and waits for as long as JMS demands: for a persistent message, until it is safe. */
  public void sendAndWait(
      Location target, io.leveret.broker.message.Message message, long notBeforeMs)
      throws JMSException {
    for (boolean first = true; ; first = false) {
      try {
        BrokerException.await(send(target, message, notBeforeMs, true));
        return;
      } catch (BrokerException e) {
        // A remote broker tells only now that the destination has gone since the last send.
        if (!first || !isMissing(e)) {
          throw Failures.toJms(e);
        }
      }
    }
  }

  private CompletableFuture<Void> send(
      Location target, io.leveret.broker.message.Message message, long notBeforeMs, boolean mayPost)
      throws JMSException {
    return use(
        target.vhost(),
        session -> {
          // A temporary destination may go at any time, and its sender must hear of that.
          boolean posts =
              mayPost
                  && (transaction != null || !message.properties().persistent())
                  && !target.isTemporary();
          try {
            CompletableFuture<Void> sent =
                posts
                    ? session.post(message, target.isQueue(), notBeforeMs)
                    : session.send(message, target.isQueue(), notBeforeMs);
            if (sent.isCompletedExceptionally()) {
              BrokerException.await(sent);
            }
            return sent;
          } catch (BrokerException e) {
            if (!isMissing(e)) {
              throw e;
            }
            Topology.ensure(session, target);
            return session.send(message, target.isQueue(), notBeforeMs);
          }
        });
  }

  private static boolean isMissing(BrokerException e) {
    return e.code() == ReplyCode.NO_ROUTE || e.code() == ReplyCode.NOT_FOUND;
  }

  @Override
  public synchronized void close() {
    closed = true;
    sessions.values().forEach(Session::close);
  }

  private Session open(Connection connection) {
    Session session = connection.openSession();
    session.enlist(transaction);
    return session;
  }

  private static void awaitBriefly(CompletableFuture<Void> credit) throws JMSException {
    try {
      credit.get(50, TimeUnit.MILLISECONDS);
    } catch (TimeoutException stillBlocked) {
      // The caller decides whether to go on waiting.
    } catch (ExecutionException e) {
      throw BrokerException.from(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Failures.causedBy(
          new JMSException("Interrupted while flow control held a send back"), e);
    }
  }
}
