package io.leveret.broker.management.api;

import io.leveret.broker.management.http.HttpError;
import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.Session;
import io.leveret.broker.session.Subscription;
import io.leveret.broker.session.SubscriptionListener;
import io.leveret.broker.session.SubscriptionSpec;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A subscription for a thread that may wait while messages come from disk. */
final class Reader implements AutoCloseable {
  private static final long WAIT_SECONDS = 30;

  private final Semaphore signal = new Semaphore(0);
  private final Subscription subscription;

  Reader(Session session, SubscriptionSpec spec) {
    this.subscription =
        session.subscribe(
            spec,
            new SubscriptionListener() {
              @Override
              public void ready() {
                signal.release();
              }

              @Override
              public void cancelled() {
                signal.release();
              }
            });
  }

  /**
   * Names a message for as long as it stays in its queue. A place alone may recur after a restart.
   */
  static String idOf(Delivery delivery) {
    return delivery.place() + "-" + delivery.enqueuedAtMs();
  }

  /** Takes the message with that id, if it is still ready. */
  static @Nullable Delivery take(Session session, String queue, String id) {
    if (!id.matches("\\d{1,19}-\\d{1,19}")) {
      throw new IllegalArgumentException("'" + id + "' is not an id from browsing");
    }
    long place = Long.parseLong(id.substring(0, id.indexOf('-')));
    try (Reader reader =
        new Reader(
            session,
            SubscriptionSpec.of(queue, SubscriptionSpec.Mode.GET)
                .withArgument(SubscriptionSpec.PLACE, place))) {
      Delivery delivery = reader.next();
      return delivery != null && idOf(delivery).equals(id) ? delivery : null;
    }
  }

  /** Returns null once the queue has no more. */
  @Nullable Delivery next() {
    while (true) {
      signal.drainPermits();
      Delivery delivery = subscription.poll();
      if (delivery != null || subscription.isDrained()) {
        return delivery;
      }
      try {
        if (!signal.tryAcquire(WAIT_SECONDS, TimeUnit.SECONDS)) {
          throw new HttpError(503, "timeout", "The store has not answered in time");
        }
      } catch (InterruptedException e) {
        throw Context.stopping();
      }
    }
  }

  long backlog() {
    return subscription.backlog();
  }

  @Override
  public void close() {
    subscription.cancel();
  }
}
