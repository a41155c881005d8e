package io.leveret.broker.cluster.relay.downlink;

import io.leveret.broker.cluster.relay.Ask;
import io.leveret.broker.cluster.relay.Reply;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.session.SubscriptionListener;
import io.leveret.broker.session.SubscriptionSpec;
import io.leveret.broker.session.window.Supply;

/** A node's subscription on the engine. For its line's loop. */
final class HostedSubscription implements SubscriptionListener {
  /** What one subscription may deliver before the next has its turn. */
  private static final int TURN_BYTES = 256 << 10;

  private final Downlink link;
  private final long id;
  private final HostedSession session;
  private final SubscriptionSpec spec;
  private final Supply supply;

  /** Counts the recalls, so that the node can tell which deliveries one has overtaken. */
  private int round;

  /** The node's open question whether the queue is drained, or 0. */
  private long question;

  private boolean ended;

  @SuppressWarnings("NullAway") // The listener only posts to the mailbox, which runs later.
  HostedSubscription(Downlink link, long id, HostedSession session, SubscriptionSpec asked) {
    session.checkIntact();
    this.link = link;
    this.id = id;
    this.session = session;
    this.spec =
        asked.noAck() && !asked.queue().equals(QueueSpec.DIRECT_REPLY_TO)
            ? ackedByNode(asked)
            : asked;
    this.supply = new Supply(session.session, spec, this);
  }

  /** A delivery that is still on its way when its consumer goes must not be lost. */
  private static SubscriptionSpec ackedByNode(SubscriptionSpec spec) {
    return new SubscriptionSpec(
        spec.queue(), spec.mode(), false, spec.exclusive(), 0, spec.arguments(), spec.retry());
  }

  long firstOffset() {
    return supply.subscription().firstOffset();
  }

  void serve(Ask ask, Decoder in) {
    switch (ask) {
      case NAME -> supply.subscription().describe(in.getLongString());
      case CREDIT -> supply.grant(in.getInt(), in.getInt());
      case DRAIN -> question = in.getLong();
      default -> {
        round = in.getInt();
        recall(in.getLong());
      }
    }
    link.offer(this);
  }

  /** Adds some deliveries to the outbox, and tells whether there may be more. */
  boolean deliver() {
    Encoder out = link.outbox.open();
    for (int end = out.size() + TURN_BYTES; !ended && out.size() < end; ) {
      Delivery next = supply.poll();
      if (next == null) {
        if (question != 0 && supply.isDrained()) {
          Reply.DRAINED.about(id, out).putLong(question);
          question = 0;
        }
        return false;
      }
      question = 0;
      session.delivered(next, spec.retry());
      Reply.DELIVERY.about(id, out).putInt(round).putLong(spec.noAck() ? 0 : next.tag());
      out.putBoolean(next.redelivered()).putInt(next.failedAttempts()).putLong(next.enqueuedAtMs());
      out.putLong(spec.mode() == SubscriptionSpec.Mode.GET ? supply.subscription().backlog() : 0);
      out.putMessage(next.message());
    }
    return !ended;
  }

  void pause() {
    if (!ended) {
      supply.subscription().pause();
    }
  }

  private void recall(long lastTaken) {
    question = 0;
    pause();
    supply.recall(lastTaken).forEach(session::recalled);
  }

  void cancel(long lastTaken) {
    recall(lastTaken);
    end();
  }

  private void end() {
    if (!ended) {
      ended = true;
      supply.subscription().cancel();
    }
  }

  @Override
  public void ready() {
    link.mailbox.execute(() -> link.offer(this));
  }

  @Override
  public void cancelled() {
    link.mailbox.execute(
        () -> {
          if (!ended) {
            deliver();
            end();
            link.outbox.add(Reply.CANCELLED, id);
          }
        });
  }
}
