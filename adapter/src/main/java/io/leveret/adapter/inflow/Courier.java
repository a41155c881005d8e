package io.leveret.adapter.inflow;

import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.SubscriptionSpec;
import io.leveret.jms.link.Channels;
import io.leveret.jms.link.Feed;
import io.leveret.jms.link.Link;
import io.leveret.jms.link.Source;
import io.leveret.jms.message.MessageReader;
import io.leveret.jms.xa.SessionResource;
import jakarta.jms.JMSException;
import jakarta.jms.MessageListener;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.UnavailableException;
import jakarta.resource.spi.endpoint.MessageEndpoint;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/**
 * Hands messages to an endpoint. The ack goes into the container's transaction before the MDB runs,
 * so a commit is the ack and a rollback the nack. With no transaction, it follows the MDB's return.
 */
final class Courier implements AutoCloseable {
  private static final Method ON_MESSAGE = MessageListener.class.getMethods()[0];

  private final Activation activation;
  private final Channels channels;
  private final Feed feed;
  private final SessionResource resource;
  private final List<Delivery> called = new ArrayList<>();

  /** A delivery that was taken for a batch, but has to go alone. */
  private @Nullable Delivery next;

  private Courier(Activation activation, Channels channels, Feed feed) {
    this.activation = activation;
    this.channels = channels;
    this.feed = feed;
    this.resource =
        new SessionResource(
            activation.backend.resourceManager(),
            channels,
            activation.config.transactionTimeoutSeconds());
  }

  static Courier open(Activation activation, Runnable wake) throws JMSException {
    Link link = activation.backend.connect(activation.target.login());
    CompletableFuture<Void> unused = link.home().closed().whenComplete((done, why) -> wake.run());
    try {
      if (activation.config.limitsAttempts()) {
        link.requireLeveret(
            "A limit on attempts needs Leveret. Here, give a quorum queue a delivery-limit and a"
                + " dead-letter exchange");
      }
      Channels channels = new Channels(link);
      Bookmark bookmark = activation.bookmark;
      Source source = activation.target.source();
      Feed feed =
          Feed.open(
              channels,
              bookmark == null ? source : bookmark.resume(source),
              SubscriptionSpec.Mode.PULL,
              activation.config.retry(),
              activation.config.prefetch(),
              wake);
      if (bookmark != null) {
        bookmark.beganAt(feed.firstOffset());
      }
      return new Courier(activation, channels, feed);
    } catch (JMSException | RuntimeException e) {
      link.close();
      throw e;
    }
  }

  XAResource resource() {
    return resource;
  }

  boolean isOpen() {
    return channels.link().isOpen();
  }

  /** Fails once its connection has been ended, as by an operator, so that another is made. */
  void checkOpen() throws JMSException {
    if (!isOpen()) {
      throw new JMSException("Its connection was closed");
    }
  }

  void pause() throws JMSException {
    if (next != null) {
      feed.release(next);
      next = null;
    }
    feed.pause();
  }

  /** Delivers one message or batch, if there is one. */
  boolean deliverNext(MessageEndpoint endpoint) throws JMSException, ResourceException {
    Delivery first = next != null ? next : poll();
    if (first == null) {
      return false;
    }
    // Until the container is ready, the delivery is one that a pause gives back uncounted.
    next = first;
    if (activation.isPaused() || activation.streak.pauseLeftNs() > 0) {
      return true;
    }
    activation.sessionBusy();
    try {
      begin(endpoint);
      next = null;
      boolean succeeded = deliver(endpoint, first);
      activation.streak.record(succeeded);
      advanceBookmark(succeeded);
      activation.troubleIsOver();
      return true;
    } finally {
      called.clear();
      resource.leaveFinishedBranch();
      activation.sessionIdle();
    }
  }

  private @Nullable Delivery poll() throws JMSException {
    Delivery delivery = feed.poll();
    return delivery == null || activation.bookmark == null
        ? delivery
        : activation.bookmark.opened(delivery);
  }

  private void advanceBookmark(boolean succeeded) {
    for (Delivery delivery : called) {
      if (activation.bookmark != null
          && isOpen()
          && (succeeded || activation.config.retry().endsWith(delivery))) {
        activation.bookmark.closed(delivery);
      }
    }
  }

  private static void begin(MessageEndpoint endpoint) throws ResourceException {
    try {
      endpoint.beforeDelivery(ON_MESSAGE);
    } catch (NoSuchMethodException | RuntimeException e) {
      throw new UnavailableException("The container cannot begin a delivery: " + e, e);
    }
  }

  private boolean deliver(MessageEndpoint endpoint, Delivery first)
      throws JMSException, ResourceException {
    if (channels.transaction() == null) {
      return deliverAlone(endpoint, first);
    }
    boolean succeeded = false;
    try {
      succeeded = deliverBatch(endpoint, first);
    } finally {
      if (!succeeded) {
        // A container that turns a message away, as WildFly does while it undeploys, still commits.
        resource.setRollbackOnly();
      }
      endpoint.afterDelivery();
    }
    return succeeded && !resource.wasRolledBack();
  }

  /** A delivery is over only after the container's last step, which may still fail it. */
  private boolean deliverAlone(MessageEndpoint endpoint, Delivery delivery)
      throws JMSException, ResourceException {
    boolean succeeded = false;
    try {
      boolean returned = call(endpoint, delivery);
      endpoint.afterDelivery();
      succeeded = returned;
    } finally {
      if (succeeded) {
        feed.ack(delivery);
      } else {
        feed.nack(delivery);
      }
    }
    return succeeded;
  }

  /** A message that has failed before goes alone, so that it takes no other down with it. */
  private boolean deliverBatch(MessageEndpoint endpoint, Delivery first) throws JMSException {
    int room = first.failedAttempts() > 0 ? 1 : activation.config.batchSize();
    for (Delivery delivery = first; delivery != null; ) {
      feed.ack(delivery);
      if (!call(endpoint, delivery)) {
        return false;
      } else if (--room == 0) {
        break;
      }
      delivery = poll();
      if (delivery == null) {
        // Nothing may be set aside for this session while it commits.
        feed.pause();
      } else if (delivery.failedAttempts() > 0) {
        next = delivery;
        break;
      }
    }
    return true;
  }

  private boolean call(MessageEndpoint endpoint, Delivery delivery) {
    called.add(delivery);
    try {
      ((MessageListener) endpoint)
          .onMessage(
              MessageReader.read(
                  delivery,
                  activation.target.source().location().vhost(),
                  activation.backend.allowedClasses(),
                  null));
      return true;
    } catch (RuntimeException | Error e) {
      // The container has logged it, and wrapped it in exceptions of its own.
      Throwable cause = e;
      while (cause.getCause() != null && cause.getClass().getPackageName().equals("jakarta.ejb")) {
        cause = cause.getCause();
      }
      delivery.explainFailure(cause.toString());
      return false;
    }
  }

  @Override
  public void close() {
    resource.abortBranch();
    feed.close();
    channels.close();
    channels.link().close();
  }
}
