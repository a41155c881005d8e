package io.leveret.broker.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.leveret.broker.message.Address;
import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import io.leveret.broker.session.Connection;
import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.session.Session;
import io.leveret.broker.session.Subscription;
import io.leveret.broker.session.SubscriptionListener;
import io.leveret.broker.session.SubscriptionSpec;
import io.leveret.broker.session.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** A session on the broker's own API, as the JMS provider has one. */
public final class Local {
  public final Connection connection;
  public final Session session;

  public Local(TestBroker broker) {
    this(broker.broker().connector().connect("/"));
  }

  public Local(Connection connection) {
    this.connection = connection;
    session = connection.openSession();
  }

  public static MessageProperties.Builder persistent() {
    return MessageProperties.builder().persistent(true);
  }

  public static String text(Delivery delivery) {
    return delivery == null ? null : new String(delivery.message().body(), UTF_8);
  }

  public Local declare(QueueSpec queue) {
    session.declareQueue(queue).join();
    return this;
  }

  public void send(String queue, String... bodies) {
    for (String body : bodies) {
      publish(queue, persistent(), body);
    }
    session.flush();
  }

  public void publish(String queue, MessageProperties.Builder properties, String body) {
    connection.mayPublish().join();
    session.publish(
        new Message(Address.of("", queue), properties.build(), body.getBytes(UTF_8)), false);
    session.flush();
  }

  public Transaction begin() {
    Transaction transaction = connection.begin();
    session.enlist(transaction);
    return transaction;
  }

  public Taker pull(String queue) {
    return new Taker(SubscriptionSpec.of(queue, SubscriptionSpec.Mode.PULL));
  }

  public Taker subscribe(SubscriptionSpec spec) {
    return new Taker(spec);
  }

  /** Waits on a subscription as a JMS consumer does. */
  public final class Taker implements SubscriptionListener {
    private final Semaphore signals = new Semaphore(0);
    public final Subscription subscription;

    private Taker(SubscriptionSpec spec) {
      subscription = session.subscribe(spec, this);
    }

    /** Returns the next delivery, or null if the queue has none for it now. */
    public Delivery now() throws InterruptedException {
      return take(false);
    }

    public Delivery next() throws InterruptedException {
      return take(true);
    }

    /** Acks and returns all that the queue has for it now. */
    public List<String> drain() throws InterruptedException {
      List<String> bodies = new ArrayList<>();
      for (Delivery next; (next = now()) != null; ) {
        bodies.add(text(next));
        if (next.tag() > 0) {
          session.ack(next.tag(), false);
          session.flush();
        }
      }
      return bodies;
    }

    private Delivery take(boolean waits) throws InterruptedException {
      for (Delivery next;
          ;
          assertThat(signals.tryAcquire(60, TimeUnit.SECONDS)).as("signalled").isTrue()) {
        if ((next = subscription.poll()) != null) {
          return next;
        } else if (!waits && subscription.isDrained()) {
          subscription.pause();
          return null;
        }
      }
    }

    @Override
    public void ready() {
      signals.release();
    }

    @Override
    public void cancelled() {
      signals.release();
    }
  }
}
