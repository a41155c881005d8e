package io.leveret.broker.cluster.relay.uplink;

import io.leveret.broker.cluster.relay.Ask;
import io.leveret.broker.cluster.relay.RelayFields;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.Subscription;
import io.leveret.broker.session.SubscriptionListener;
import io.leveret.broker.session.SubscriptionSpec;
import io.leveret.broker.session.window.Demand;
import io.leveret.broker.session.window.Supply;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A subscription's deliveries on this node, and its credit. The uplink's monitor guards it. */
final class RelaySubscription implements Subscription {
  private final Uplink uplink;
  private final RelaySession session;
  private final long id;
  private final SubscriptionSpec spec;
  private final SubscriptionListener listener;
  private final Demand demand;
  private final Deque<RelayDelivery> inbox = new ArrayDeque<>();
  private final CompletableFuture<Void> started = new CompletableFuture<>();
  private volatile @Nullable StreamPlace place;
  private @Nullable String name;
  private @Nullable RelayDelivery oldestBefore;
  private boolean accepted;
  private boolean ended;
  private boolean awaited = true;
  private int round;
  private long lastPolledTag;
  private long backlog;
  private volatile long firstOffset = NO_STREAM;
  private long lastQuestion;

  /** The open question whether the queue is drained, or 0. */
  private long question;

  private boolean drained;

  /** Whether the last poll may be the last for a while. The owner alone uses it. */
  private boolean flushesAcks;

  RelaySubscription(RelaySession session, SubscriptionSpec spec, SubscriptionListener listener) {
    this.uplink = session.uplink;
    this.session = session;
    this.id = uplink.nextId();
    this.spec = spec;
    this.listener = listener;
    this.demand =
        new Demand(
            spec.mode() == SubscriptionSpec.Mode.PUSH
                || spec.mode() == SubscriptionSpec.Mode.BROWSE);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback handles both outcomes.
  void open() {
    Call subscribe =
        new Call(Ask.SUBSCRIBE, id, request(spec)) {
          @Override
          void succeeded(Decoder result) {
            accepted = true;
            firstOffset = result.getLong();
            if (firstOffset != NO_STREAM) {
              place = new StreamPlace(firstOffset, spec);
            }
          }
        };
    synchronized (uplink) {
      uplink.subscriptions.put(id, this);
    }
    uplink
        .submit(subscribe)
        .whenComplete(
            (result, refusal) -> {
              if (refusal == null) {
                started.complete(null);
              } else {
                uplink.change(this::lose);
                started.completeExceptionally(refusal);
                listener.ready();
              }
            });
  }

  private Encoder request(SubscriptionSpec current) {
    return RelayFields.putSubscription(new Encoder().putLong(session.id), current);
  }

  /** Tells a new leader of it. What the last one sent is back in the queue. */
  void rebuild() {
    withdraw(true);
    round = 0;
    lastPolledTag = 0;
    if (accepted && place == null && spec.mode() == SubscriptionSpec.Mode.BROWSE) {
      cancelledByLeader(); // It would start again from the first message.
      return;
    } else if (accepted) {
      uplink.rebuild(Ask.SUBSCRIBE, id, request(place == null ? spec : place.resume(spec)));
      if (name != null) {
        uplink.rebuild(Ask.NAME, id, new Encoder().putLongString(name));
      }
    }
    listener.ready();
  }

  void arrived(int sentInRound, RelayDelivery delivery) {
    if (sentInRound == round || delivery.receipt.leaderTag == 0) {
      inbox.add(delivery);
      uplink.countInInboxes(Supply.cost(delivery.message()));
      question = 0;
      drained = false;
      if (awaited) {
        awaited = false;
        listener.ready();
      }
    }
  }

  void drained(long answered) {
    if (answered == question) {
      question = 0;
      drained = true;
      listener.ready();
    }
  }

  void cancelledByLeader() {
    if (!ended) {
      ended = true;
      uplink.subscriptions.remove(id);
      listener.cancelled();
    }
  }

  /** No leader has it. */
  void lose() {
    ended = true;
    uplink.subscriptions.remove(id);
    withdraw(false);
    listener.ready();
  }

  @Override
  public @Nullable Delivery poll() {
    RelayDelivery next = take();
    while (next != null && place != null && !place.admits(next)) {
      session.ledger.ackUnseen(next.receipt);
      next = take();
    }
    if (next != null && spec.mode() != SubscriptionSpec.Mode.BROWSE) {
      session.ledger.record(next.receipt, spec.noAck());
    }
    if (flushesAcks) {
      session.ledger.flushAutomaticAcks();
    }
    return next;
  }

  private @Nullable RelayDelivery take() {
    RelayDelivery next;
    synchronized (uplink) {
      next = inbox.poll();
      awaited = next == null;
      if (next != null) {
        uplink.countInInboxes(-Supply.cost(next.message()));
        lastPolledTag = next.receipt.leaderTag;
        backlog = next.backlog;
      }
      Demand.Credit credit = ended ? null : demand.afterPoll(next == null ? null : next.message());
      if (credit != null) {
        uplink.tell(
            Ask.CREDIT, id, new Encoder(8).putInt(credit.messages()).putInt(credit.bytes()));
      }
      flushesAcks = credit != null || inbox.isEmpty();
    }
    return next;
  }

  @Override
  public boolean isDrained() {
    synchronized (uplink) {
      if (drained || (ended && accepted && inbox.isEmpty())) {
        drained = false;
        return true;
      } else if (!inbox.isEmpty()) {
        listener.ready();
      } else if (question == 0) {
        question = ++lastQuestion;
        uplink.tell(Ask.DRAIN, id, new Encoder(Long.BYTES).putLong(question));
      }
      return false;
    }
  }

  /** Returns it as of the last delivery, and for {@code basic.get} alone. */
  @Override
  public long backlog() {
    return backlog;
  }

  @Override
  public long firstOffset() {
    return firstOffset;
  }

  @Override
  public CompletableFuture<Void> started() {
    return started;
  }

  @Override
  public void describe(String tag) {
    synchronized (uplink) {
      name = tag;
      uplink.tell(Ask.NAME, id, new Encoder().putLongString(tag));
    }
  }

  @Override
  public void pause() {
    session.ledger.flushAutomaticAcks();
    synchronized (uplink) {
      recall();
    }
  }

  /** Gives back what a consumer that asks for one at a time has been sent ahead of its polls. */
  void recallAhead() {
    synchronized (uplink) {
      if (spec.mode() == SubscriptionSpec.Mode.PULL && demand.isOpen()) {
        recall();
        listener.ready();
      }
    }
  }

  /** Does that if it has left a delivery waiting since the last call. */
  void recallIfIdle() {
    RelayDelivery oldest = inbox.peek();
    if (oldest != null && oldest == oldestBefore) {
      recallAhead();
    }
    oldestBefore = inbox.peek();
  }

  private void recall() {
    if (!ended && spec.mode() != SubscriptionSpec.Mode.BROWSE) {
      uplink.tell(Ask.RECALL, id, new Encoder().putInt(++round).putLong(lastPolledTag));
      withdraw(inbox.isEmpty());
      awaited = true;
    }
  }

  @Override
  public void cancel() {
    session.ledger.flushAutomaticAcks();
    synchronized (uplink) {
      if (session.forget(this)) {
        ended = true;
        uplink.subscriptions.remove(id);
        withdraw(false);
        uplink.countInInboxes(-inbox.stream().mapToLong(left -> Supply.cost(left.message())).sum());
        inbox.clear();
        uplink.tell(Ask.CANCEL, id, new Encoder().putLong(lastPolledTag));
      }
    }
  }

  /** Drops the credit, and the deliveries that the leader can send again. */
  private void withdraw(boolean keptUp) {
    demand.withdraw(keptUp);
    question = 0;
    drained = false;
    for (Iterator<RelayDelivery> unpolled = inbox.iterator(); unpolled.hasNext(); ) {
      RelayDelivery delivery = unpolled.next();
      if (delivery.receipt.leaderTag != 0) {
        uplink.countInInboxes(-Supply.cost(delivery.message()));
        unpolled.remove();
      }
    }
  }
}
