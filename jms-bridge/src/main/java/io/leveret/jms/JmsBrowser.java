package io.leveret.jms;

import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.SubscriptionSpec;
import io.leveret.jms.link.Failures;
import io.leveret.jms.link.Feed;
import io.leveret.jms.link.Signal;
import io.leveret.jms.link.Source;
import io.leveret.jms.message.MessageReader;
import jakarta.jms.IllegalStateException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import java.util.Enumeration;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Walks over a queue's ready messages, and takes none. */
final class JmsBrowser implements QueueBrowser {
  private final JmsSession session;
  private final Queue queue;
  private final Source source;
  private final List<Feed> walks = new CopyOnWriteArrayList<>();
  private volatile boolean closed;

  JmsBrowser(JmsSession session, Queue queue, Source source) throws JMSException {
    if (!source.location().isQueue()) {
      throw new InvalidDestinationException(
          "Only a queue can be browsed, and '" + queue + "' names an exchange");
    }
    this.session = session;
    this.queue = queue;
    this.source = source;
  }

  @Override
  public Queue getQueue() throws JMSException {
    checkOpen();
    return queue;
  }

  @Override
  public @Nullable String getMessageSelector() throws JMSException {
    checkOpen();
    return source.selector();
  }

  @Override
  public Enumeration<Message> getEnumeration() throws JMSException {
    checkOpen();
    return new Walk();
  }

  @Override
  public void close() {
    closed = true;
    walks.forEach(this::end);
  }

  private void end(Feed walk) {
    walk.close();
    walks.remove(walk);
    session.consumers.browsing().remove(walk);
  }

  private void checkOpen() throws IllegalStateException {
    session.checkOpen();
    if (closed) {
      throw new IllegalStateException("The browser is closed");
    }
  }

  @SuppressWarnings("JdkObsolete") // JMS asks for an Enumeration.
  private final class Walk implements Enumeration<Message> {
    private final Signal signal = new Signal();
    private final Feed feed;
    private @Nullable Delivery next;

    Walk() throws JMSException {
      feed =
          Feed.open(
              session.lease.channels(), source, SubscriptionSpec.Mode.BROWSE, null, signal::raise);
      walks.add(feed);
      session.consumers.browsing().add(feed);
    }

    @Override
    public boolean hasMoreElements() {
      while (next == null) {
        next = Failures.uncheckedOrNull(feed::poll);
        if (next == null && feed.isDrained()) {
          end(feed);
          return false;
        } else if (next == null) {
          signal.await(TimeUnit.MILLISECONDS.toNanos(100));
        }
      }
      return true;
    }

    @Override
    public Message nextElement() {
      Delivery delivery = hasMoreElements() ? next : null;
      if (delivery == null) {
        throw new NoSuchElementException("The browser has reached the end of the queue");
      }
      next = null;
      return MessageReader.read(
          delivery, source.location().vhost(), session.connection.allowedClasses, null);
    }
  }
}
