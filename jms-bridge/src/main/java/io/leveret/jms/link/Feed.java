package io.leveret.jms.link;

import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.RetryPolicy;
import io.leveret.broker.session.Session;
import io.leveret.broker.session.Subscription;
import io.leveret.broker.session.SubscriptionListener;
import io.leveret.broker.session.SubscriptionSpec;
import jakarta.jms.IllegalStateException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import org.jspecify.annotations.Nullable;

/** An open subscription to a {@link Source}, used under the monitor of its {@link Channels}. */
public final class Feed implements AutoCloseable {
  private final Channels channels;
  private final Session session;
  private final String queue;
  private final Subscription subscription;
  private final Listener listener;
  private volatile boolean closed;

  private static final class Listener implements SubscriptionListener {
    private final Runnable wake;
    private volatile boolean deleted;

    Listener(Runnable wake) {
      this.wake = wake;
    }

    @Override
    public void ready() {
      wake.run();
    }

    @Override
    public void cancelled() {
      deleted = true;
      wake.run();
    }
  }

  private Feed(Channels channels, Session session, SubscriptionSpec spec, Runnable wake) {
    this.channels = channels;
    this.session = session;
    this.queue = spec.queue();
    this.listener = new Listener(wake);
    this.subscription = session.subscribe(spec, listener);
  }

  /**
   * Declares what is missing, and subscribes.
   *
   * @param wake called when a poll is worth making; it may only raise a {@link Signal}
   */
  public static Feed open(
      Channels channels,
      Source source,
      SubscriptionSpec.Mode mode,
      @Nullable RetryPolicy retry,
      Runnable wake)
      throws JMSException {
    return open(channels, source, mode, retry, 0, wake);
  }

  /** Also takes a number for {@link SubscriptionSpec#FETCH_AHEAD}, or 0 for none. */
  public static Feed open(
      Channels channels,
      Source source,
      SubscriptionSpec.Mode mode,
      @Nullable RetryPolicy retry,
      int fetchAhead,
      Runnable wake)
      throws JMSException {
    if (source.isNamed()) {
      channels
          .link()
          .requireLeveret(
              "Durable and shared subscriptions need Leveret. Here, consume from a bound queue such as"
                  + " /queues/NAME?exchange=amq.topic&key=TOPIC");
    } else if (source.selector() != null || source.notFrom() != null) {
      channels.link().requireLeveret("Selectors and noLocal need Leveret");
    }
    return channels.use(
        source.location().vhost(),
        session -> {
          SubscriptionSpec spec = source.prepare(session, mode, retry, channels.link());
          if (fetchAhead > 0) {
            spec = spec.withArgument(SubscriptionSpec.FETCH_AHEAD, fetchAhead);
          }
          return new Feed(channels, session, spec, wake);
        });
  }

  /** Returns the offset at which it began in a stream, or a negative number if that is unknown. */
  public long firstOffset() {
    return subscription.firstOffset();
  }

  /** Takes the next delivery without waiting. A closed feed has none. */
  public @Nullable Delivery poll() throws JMSException {
    synchronized (channels) {
      try {
        Delivery delivery = closed || listener.deleted ? null : subscription.poll();
        if (delivery == null && !closed) {
          checkAlive();
        }
        return delivery;
      } catch (BrokerException e) {
        throw Failures.toJms(e);
      }
    }
  }

  /** Tells, after an empty poll, that no message is on its way either. */
  public boolean isDrained() {
    synchronized (channels) {
      return closed || subscription.isDrained();
    }
  }

  public void ack(Delivery delivery) throws JMSException {
    settle(delivery, Outcome.ACK);
  }

  /** Requeues a delivery, and counts the attempt. */
  public void nack(Delivery delivery) throws JMSException {
    settle(delivery, Outcome.NACK);
  }

  /** Puts back a delivery that the application never saw. */
  public void release(Delivery delivery) throws JMSException {
    settle(delivery, Outcome.RELEASE);
  }

  /** Stops messages from being set aside for this feed until its next poll. */
  public void pause() {
    synchronized (channels) {
      if (isLive()) {
        subscription.pause();
      }
    }
  }

  @Override
  public void close() {
    synchronized (channels) {
      if (isLive()) {
        subscription.cancel();
        if (Source.isUnnamed(queue) && channels.link().home().isPlainAmqp()) {
          awaitDeletion();
        }
      }
      closed = true;
    }
  }

  /** RabbitMQ deletes the queue some time after the cancel, and nacks what reaches it meanwhile. */
  private void awaitDeletion() {
    try {
      BrokerException.await(session.deleteQueue(queue, true, false));
    } catch (BrokerException lostOrStillInUse) {
      // The queue deletes itself after its last consumer all the same.
    }
  }

  private boolean isLive() {
    return !closed && !listener.deleted && channels.link().isOpen();
  }

  private void checkAlive() throws JMSException {
    if (!channels.link().isOpen()) {
      throw new IllegalStateException("The connection to the broker is closed");
    } else if (listener.deleted) {
      throw new InvalidDestinationException("The consumer's queue was deleted");
    }
  }

  private enum Outcome {
    ACK,
    NACK,
    RELEASE
  }

  private void settle(Delivery delivery, Outcome outcome) throws JMSException {
    synchronized (channels) {
      try {
        switch (outcome) {
          case ACK -> session.ack(delivery.tag(), false);
          case NACK -> session.nack(delivery.tag(), false, true);
          case RELEASE -> session.release(delivery.tag());
        }
        session.flush();
      } catch (BrokerException e) {
        throw Failures.toJms(e);
      }
    }
  }
}
