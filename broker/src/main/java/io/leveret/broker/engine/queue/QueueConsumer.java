package io.leveret.broker.engine.queue;

import io.leveret.broker.engine.flow.MemoryBudget;
import io.leveret.broker.engine.stats.ConsumerStats;
import io.leveret.broker.engine.stats.Count;
import io.leveret.broker.selector.Selector;
import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.Subscription;
import io.leveret.broker.session.SubscriptionListener;
import io.leveret.broker.session.SubscriptionSpec;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A subscription to a queue. The queue fills its inbox under the queue's lock; its owner swaps that
 * for an empty one, and so takes the lock once for a whole batch.
 */
final class QueueConsumer implements Subscription {
  private static final int WINDOW = 1024;
  private static final long WINDOW_BYTES = 512 << 10;

  /** The inbox keeps even the bodies that were left to the journal, and no budget counts those. */
  private static final long SCARCE_WINDOW_BYTES = 4 << 10;

  /** While memory is exhausted, a consumer with this many unsettled deliveries gets no more. */
  private static final int MAX_UNSETTLED_WHEN_EXHAUSTED = 1024;

  final MessageQueue queue;
  final SubscriptionSpec spec;
  final Ledger ledger;
  final int priority;
  final boolean honoursGroups;
  final @Nullable Cursor cursor;
  private final SubscriptionListener listener;
  private final MemoryBudget memory;
  private final boolean onDemand;
  private final Count delivery;
  private volatile String tag = "";

  // The owner's thread alone uses these.
  private Deque<Handout> polling = new ArrayDeque<>();
  private final List<Entry> autoAcked = new ArrayList<>();
  private int polled;
  private int repeated;

  // The queue's lock guards the rest.
  private Deque<Handout> inbox = new ArrayDeque<>();
  private long inboxBytes;
  private int unsettled;
  private long heldBytes;
  private boolean wanted;
  private boolean awaitsSignal;
  boolean waitsForDisk;
  boolean inLine;
  boolean ended;
  long turn;

  QueueConsumer(
      MessageQueue queue,
      SubscriptionSpec spec,
      SubscriptionListener listener,
      Ledger ledger,
      MemoryBudget memory) {
    this.queue = queue;
    this.spec = spec;
    this.listener = listener;
    this.ledger = ledger;
    this.memory = memory;
    Arguments arguments = new Arguments(spec.arguments(), queue.description());
    this.priority =
        (int) arguments.number("x-priority", Integer.MIN_VALUE, Integer.MAX_VALUE).orElse(0);
    this.honoursGroups = arguments.flag(SubscriptionSpec.GROUPS) && !browses();
    Selector selector = arguments.selector();
    long place = arguments.number(SubscriptionSpec.PLACE, 0, Long.MAX_VALUE).orElse(-1);
    this.cursor =
        selector != null || browses() || place >= 0
            ? new Cursor(selector, queue.config().maxPriority(), place)
            : null;
    this.delivery =
        spec.mode() == SubscriptionSpec.Mode.GET
            ? (spec.noAck() ? Count.GET_NO_ACK : Count.GET)
            : (spec.noAck() ? Count.DELIVER_NO_ACK : Count.DELIVER);
    this.onDemand =
        spec.mode() == SubscriptionSpec.Mode.PULL || spec.mode() == SubscriptionSpec.Mode.GET;
    this.wanted = spec.mode() == SubscriptionSpec.Mode.PUSH;
    this.awaitsSignal = wanted;
  }

  @Override
  public @Nullable Delivery poll() {
    if (polling.isEmpty()) {
      queue.outlet.refill(this);
    }
    Handout next = polling.poll();
    if (next == null) {
      return null;
    }
    memory.countInTransit(-next.largeBytes());
    if (browses()) {
      return next;
    }
    next.tag = ledger.nextTag();
    polled++;
    repeated += next.redelivered() ? 1 : 0;
    if (!spec.noAck()) {
      next.entry.tag = next.tag;
      ledger.record(next.entry);
    } else {
      autoAcked.add(next.entry);
      if (polling.isEmpty()) {
        queue.outlet.autoAck(autoAcked);
      }
    }
    return next;
  }

  @Override
  public boolean isDrained() {
    return queue.outlet.isDrainedFor(this);
  }

  @Override
  public long backlog() {
    return queue.info().messages();
  }

  @Override
  public void pause() {
    queue.outlet.pause(this, autoAcked);
  }

  @Override
  public void cancel() {
    queue.outlet.unsubscribe(this, autoAcked);
    ledger.leave(this);
  }

  @Override
  public void describe(String name) {
    tag = name;
  }

  ConsumerStats stats(boolean active) {
    return new ConsumerStats(tag, queue.spec().name(), spec, spec.noAck() ? 0 : unsettled, active);
  }

  /** Counts what the owner, who is the caller, has polled since the last time. */
  void report() {
    if (polled > 0) {
      queue.tally.add(delivery, polled);
      queue.tally.add(Count.REDELIVER, repeated);
      ledger.tally.add(delivery, polled);
      ledger.tally.add(Count.REDELIVER, repeated);
      polled = 0;
      repeated = 0;
    }
  }

  boolean browses() {
    return spec.mode() == SubscriptionSpec.Mode.BROWSE;
  }

  /** Tells whether it shows in the queue's number of consumers. */
  boolean counts() {
    return spec.mode() == SubscriptionSpec.Mode.PUSH || spec.mode() == SubscriptionSpec.Mode.PULL;
  }

  /** Returns how many more messages it could be given now. */
  int room() {
    if (!wanted || ended || (unsettled >= MAX_UNSETTLED_WHEN_EXHAUSTED && memory.isExhausted())) {
      return 0;
    }
    long windowBytes = memory.isScarce() ? SCARCE_WINDOW_BYTES : WINDOW_BYTES;
    int window = onDemand ? 1 : inboxBytes >= windowBytes ? 0 : WINDOW;
    int room = window - inbox.size();
    return Math.max(
        0,
        spec.noAck() || spec.prefetch() == 0 ? room : Math.min(room, spec.prefetch() - unsettled));
  }

  /** Tells whether the limit that it shares with its session lets it have this entry. */
  boolean admits(Entry entry) {
    return spec.noAck() || !counts() || ledger.admit(entry);
  }

  void give(Entry entry, boolean showsCount, Pager pager) {
    Handout handout = new Handout(entry, showsCount);
    inbox.add(handout);
    memory.countInTransit(handout.largeBytes());
    inboxBytes += entry.message().size();
    if (!browses()) {
      entry.consumer = this;
      unsettled++;
      queue.unacked += spec.noAck() ? 0 : 1;
      // A client may hold any number of deliveries. Beyond an allowance, the journal keeps them.
      if (!spec.noAck()
          && entry.group == null
          && (memory.isScarce()
              || (entry.bodyBytes > WINDOW_BYTES && memory.isTight())
              || (heldBytes > WINDOW_BYTES && heldBytes > memory.allowance()))
          && pager.canWrite()) {
        pager.shed(entry);
      }
      heldBytes += entry.weight();
    }
  }

  void settled(Entry entry) {
    unsettled--;
    queue.unacked -= spec.noAck() ? 0 : 1;
    heldBytes -= entry.weight();
    ledger.dismiss(entry);
    entry.consumer = null;
  }

  void want() {
    wanted = true;
    awaitsSignal = false;
  }

  boolean hasMail() {
    return !inbox.isEmpty();
  }

  /** Hands the inbox to the owner, who is the caller. */
  void swap() {
    report();
    awaitsSignal = inbox.isEmpty();
    wanted = awaitsSignal || !onDemand;
    Deque<Handout> empty = polling;
    polling = inbox;
    inbox = empty;
    inboxBytes = 0;
  }

  /** Takes back what the owner, who is the caller, has not polled. */
  List<Entry> withdraw() {
    report();
    wanted = false;
    awaitsSignal = false;
    polling.addAll(inbox);
    List<Entry> entries =
        browses() ? List.of() : polling.stream().map(handout -> handout.entry).toList();
    if (!browses() || ended) {
      memory.countInTransit(-polling.stream().mapToLong(Handout::largeBytes).sum());
      polling.clear();
    }
    inbox.clear();
    inboxBytes = 0;
    return entries;
  }

  void signal() {
    if (awaitsSignal) {
      awaitsSignal = false;
      listener.ready();
    }
  }

  void queueDeleted() {
    ended = true;
    listener.cancelled();
  }
}
