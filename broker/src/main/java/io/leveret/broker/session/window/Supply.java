package io.leveret.broker.session.window;

import io.leveret.broker.message.Message;
import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.Session;
import io.leveret.broker.session.Subscription;
import io.leveret.broker.session.SubscriptionListener;
import io.leveret.broker.session.SubscriptionSpec;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A subscription that delivers against credit, and takes back what its consumer has not used. */
public final class Supply {
  /** The most deliveries that a consumer may have asked for and not yet taken. */
  public static final int WINDOW = 2048;

  /** A consumer that holds this many bytes gets no more. */
  public static final int WINDOW_BYTES = 1 << 20;

  private static final int MESSAGE_OVERHEAD_BYTES = 256;

  private final Session session;
  private final Subscription subscription;
  private final boolean settles;

  /** The tags of the latest deliveries, among which are all that the consumer has not taken. */
  private final Deque<Long> sent = new ArrayDeque<>();

  private long credit;
  private long creditBytes = WINDOW_BYTES;

  public Supply(Session session, SubscriptionSpec spec, SubscriptionListener listener) {
    this.session = session;
    this.subscription = session.subscribe(spec, listener);
    this.settles = !spec.noAck() && spec.mode() != SubscriptionSpec.Mode.BROWSE;
  }

  /** Returns what a message counts for in a window. */
  public static int cost(Message message) {
    return message.body().length + message.properties().encoded().length + MESSAGE_OVERHEAD_BYTES;
  }

  public Subscription subscription() {
    return subscription;
  }

  public void grant(int messages, int bytes) {
    credit = Math.min(WINDOW, credit + messages);
    creditBytes += bytes;
  }

  /** Takes the next delivery, if there is one and credit for it. */
  public @Nullable Delivery poll() {
    Delivery delivery = hasCredit() ? subscription.poll() : null;
    if (delivery != null) {
      credit--;
      creditBytes -= cost(delivery.message());
      if (sent.size() == WINDOW) {
        sent.remove();
      }
      sent.add(delivery.tag());
    }
    return delivery;
  }

  /** Tells, after a poll that gave null, whether that was for want of messages. */
  public boolean isDrained() {
    return hasCredit() && subscription.isDrained();
  }

  /**
   * Withdraws the credit, and puts back the deliveries after a tag, with no attempt counted. The
   * subscription must have been paused, or have ended. Returns their tags.
   */
  public List<Long> recall(long lastTaken) {
    credit = 0;
    creditBytes = WINDOW_BYTES;
    List<Long> untaken = sent.stream().filter(tag -> settles && tag > lastTaken).toList();
    sent.clear();
    untaken.forEach(session::release);
    session.flush();
    return untaken;
  }

  private boolean hasCredit() {
    return credit > 0 && creditBytes > 0;
  }
}
