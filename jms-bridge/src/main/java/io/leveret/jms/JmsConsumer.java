package io.leveret.jms;

import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.SubscriptionSpec;
import io.leveret.jms.link.Channels;
import io.leveret.jms.link.Failures;
import io.leveret.jms.link.Feed;
import io.leveret.jms.link.Signal;
import io.leveret.jms.link.Source;
import io.leveret.jms.message.JmsMessage;
import jakarta.jms.Destination;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageListener;
import jakarta.jms.Queue;
import jakarta.jms.QueueReceiver;
import jakarta.jms.Topic;
import jakarta.jms.TopicSubscriber;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A consumer. It holds no message back: each is taken from the queue when it is asked for. */
final class JmsConsumer implements QueueReceiver, TopicSubscriber {
  private static final Logger LOG = System.getLogger(JmsConsumer.class.getName());

  private final JmsSession session;
  private final @Nullable Destination destination;
  private final Source source;
  private final Channels channels;
  private final Signal signal = new Signal();
  private final Signal dispatcher;
  private final Feed feed;
  private volatile @Nullable MessageListener listener;
  private volatile boolean closed;

  JmsConsumer(
      JmsSession session, @Nullable Destination destination, Source source, Signal dispatcher)
      throws JMSException {
    this.session = session;
    this.destination = destination;
    this.source = source;
    this.dispatcher = dispatcher;
    this.channels = session.lease.channels();
    this.feed =
        Feed.open(
            channels, source, SubscriptionSpec.Mode.PULL, session.connection.retry(), this::wake);
  }

  void wake() {
    (listener == null ? signal : dispatcher).raise();
  }

  void pause() {
    feed.pause();
  }

  @Override
  public @Nullable Message receive() throws JMSException {
    return receive(0);
  }

  @Override
  public @Nullable Message receive(long timeoutMs) throws JMSException {
    return take(waitNs(timeoutMs), null);
  }

  @Override
  public @Nullable Message receiveNoWait() throws JMSException {
    return take(0, null);
  }

  /** Converts a JMS timeout, where 0 means none. */
  static long waitNs(long timeoutMs) {
    return timeoutMs == 0 ? Signal.FOR_EVER : TimeUnit.MILLISECONDS.toNanos(Math.max(timeoutMs, 0));
  }

  /** Receives a message, whose body must be of the given type if there is one. */
  @Nullable Message take(long waitNs, @Nullable Class<?> bodyType) throws JMSException {
    checkOpen();
    if (listener != null) {
      throw new IllegalStateException("The consumer has a MessageListener");
    }
    for (long start = System.nanoTime(); !closed; ) {
      long leftNs = waitNs - (System.nanoTime() - start);
      synchronized (channels) {
        boolean started = session.connection.isStarted();
        Delivery delivery = started ? feed.poll() : null;
        if (delivery != null) {
          return accept(delivery, bodyType);
        } else if (Thread.currentThread().isInterrupted()) {
          feed.pause();
          throw Failures.causedBy(
              new JMSException("Interrupted while waiting for a message"),
              new InterruptedException());
        } else if (leftNs <= 0 && (!started || feed.isDrained())) {
          feed.pause();
          return null;
        }
      }
      signal.await(leftNs > 0 ? leftNs : TimeUnit.MILLISECONDS.toNanos(100));
    }
    return null;
  }

  private Message accept(Delivery delivery, @Nullable Class<?> bodyType) throws JMSException {
    Message message = session.read(delivery, source);
    boolean fits =
        bodyType == null
            || (message.isBodyAssignableTo(bodyType)
                && !message.getClass().equals(JmsMessage.class));
    if (!fits && isAutomatic()) {
      feed.release(delivery);
    } else if (!session.clientAcknowledges()) {
      feed.ack(delivery);
    }
    if (!fits) {
      throw new MessageFormatException(
          "The message has no body of the type " + Objects.requireNonNull(bodyType).getTypeName());
    }
    return message;
  }

  /** Adds the messages that are ready now, up to a limit. */
  void takeReady(List<Delivery> batch, int limit) throws JMSException {
    while (batch.size() < limit) {
      Delivery delivery = feed.poll();
      if (delivery != null) {
        batch.add(delivery);
      } else if (feed.isDrained()) {
        break;
      } else {
        signal.await(TimeUnit.MILLISECONDS.toNanos(100));
      }
    }
    feed.pause();
  }

  /** Calls the listener with one message, if there are both. */
  boolean dispatchOne() {
    MessageListener target = listener;
    try {
      Delivery delivery =
          target != null && !closed && session.connection.isStarted() ? feed.poll() : null;
      if (target != null && delivery != null) {
        deliver(delivery, target);
      }
      return delivery != null;
    } catch (JMSException e) {
      close();
      if (channels.link().isOpen()) {
        session.connection.failures.report(e);
      }
      return false;
    }
  }

  void deliver(Delivery delivery, MessageListener target) throws JMSException {
    boolean automatic = isAutomatic();
    int recoveries = session.recoveries();
    if (!automatic && !session.clientAcknowledges()) {
      feed.ack(delivery);
    }
    boolean succeeded = false;
    try {
      target.onMessage(session.read(delivery, source));
      succeeded = true;
    } catch (RuntimeException | Error e) {
      delivery.explainFailure(e.toString());
      LOG.log(Level.WARNING, "A MessageListener on '" + source.queue() + "' threw", e);
    }
    // If the listener called recover(), the message has gone back already.
    if (automatic && recoveries == session.recoveries()) {
      if (succeeded) {
        feed.ack(delivery);
      } else {
        feed.nack(delivery);
      }
    }
  }

  private boolean isAutomatic() {
    return !session.clientAcknowledges() && channels.transaction() == null;
  }

  @Override
  public @Nullable MessageListener getMessageListener() throws JMSException {
    checkOpen();
    return listener;
  }

  @Override
  public void setMessageListener(@Nullable MessageListener listener) throws JMSException {
    checkOpen();
    session.connection.checkUnmanaged("setMessageListener");
    this.listener = listener;
    if (listener == null) {
      feed.pause();
    } else {
      session.consumers.startDispatcher();
    }
  }

  @Override
  public @Nullable String getMessageSelector() throws JMSException {
    checkOpen();
    return source.selector();
  }

  @Override
  public @Nullable Queue getQueue() throws JMSException {
    checkOpen();
    return (Queue) destination;
  }

  @Override
  public @Nullable Topic getTopic() throws JMSException {
    checkOpen();
    return (Topic) destination;
  }

  @Override
  public boolean getNoLocal() throws JMSException {
    checkOpen();
    return source.notFrom() != null;
  }

  @Override
  public void close() {
    session.consumers.remove(this);
  }

  /** Called while no other thread is in a listener. */
  void end() {
    closed = true;
    feed.close();
    signal.raise();
  }

  private void checkOpen() throws IllegalStateException {
    if (closed) {
      throw new IllegalStateException("The consumer is closed");
    }
  }
}
