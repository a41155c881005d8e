package io.leveret.broker.engine.queue;

import static java.util.Objects.requireNonNull;

import java.util.List;

/** Enforces a queue's length and age limits. Every method runs under the queue's lock. */
final class Limits {
  private final MessageQueue queue;
  private final Backlog backlog;
  private final Dispatcher dispatcher;
  private final Departures departures;

  /** What has a place in the queue, and is not ready yet. */
  private long reservedCount;

  private long reservedBytes;

  Limits(MessageQueue queue, Backlog backlog, Dispatcher dispatcher, Departures departures) {
    this.queue = queue;
    this.backlog = backlog;
    this.dispatcher = dispatcher;
    this.departures = departures;
  }

  /** Marks the entries that the queue has no room for, and reserves room for the rest. */
  void reserve(List<Entry> arriving) {
    QueueConfig config = queue.config();
    boolean refuses = config.overflow() != QueueConfig.Overflow.DROP_HEAD;
    // Those that go straight on to a consumer take up no room.
    long passing = refuses && length() == 0 ? dispatcher.consumers.room() : 0;
    for (int i = 0; i < arriving.size(); i++) {
      Entry entry = arriving.get(i);
      if (refuses && !entry.ignoresLimits && !entry.duplicate) {
        passing = passing > 0 && mayStandAside(entry) ? 0 : passing;
        long count = Math.max(0, length() + reservedCount - passing);
        long bytes = count == 0 ? 0 : dispatcher.readyBodyBytes() + reservedBytes;
        entry.refused =
            count + 1 > config.maxLength() || bytes + entry.bodyBytes > config.maxBytes();
      }
      count(entry, 1);
    }
  }

  private long length() {
    return backlog.size() + dispatcher.groups.size();
  }

  private boolean mayStandAside(Entry entry) {
    return dispatcher.consumers.anyHonoursGroups() && MessageGroups.groupOf(entry) != null;
  }

  /** Gives back an entry's reserved room. */
  void release(Entry entry) {
    count(entry, -1);
  }

  private void count(Entry entry, int sign) {
    if (entry.getsIn()) {
      reservedCount += sign;
      reservedBytes += (long) sign * entry.bodyBytes;
    }
  }

  /** Drops from the head what has expired or is too much, and returns when next to look. */
  long enforce(long nowMs) {
    long nextMs = dropExpired(nowMs);
    return dropExcess() ? dropExpired(nowMs) : nextMs;
  }

  private long dropExpired(long nowMs) {
    long nextMs = Entry.NEVER;
    for (Lane lane : backlog.lanes()) {
      long expiryMs;
      do {
        expiryMs = lane.headExpiryMs();
      } while (expiryMs <= nowMs && dropHead(lane, Departure.Reason.EXPIRED));
      nextMs = expiryMs > nowMs ? Math.min(nextMs, expiryMs) : nextMs;
    }
    return nextMs;
  }

  /** Tells whether it dropped any, so that another message is at the head. */
  private boolean dropExcess() {
    QueueConfig config = queue.config();
    boolean dropped = false;
    while (config.overflow() == QueueConfig.Overflow.DROP_HEAD
        && (length() > config.maxLength() || dispatcher.readyBodyBytes() > config.maxBytes())
        && dropFirst()) {
      dropped = true;
    }
    return dropped;
  }

  private boolean dropFirst() {
    Entry aside = dispatcher.groups.pollAheadOf(backlog.front());
    if (aside == null) {
      return dropHead(requireNonNull(backlog.front()), Departure.Reason.MAXLEN);
    }
    dispatcher.deadLetter(aside, Departure.Reason.MAXLEN);
    return true;
  }

  /**
   * Tells whether it could. If not, the head is on disk, and the queue looks again once it is read.
   */
  private boolean dropHead(Lane lane, Departure.Reason reason) {
    Entry head = lane.peek(Lane.START);
    if (head != null) {
      lane.take(head);
      dispatcher.deadLetter(head, reason);
    } else if (!departures.isBusy()) {
      lane.read(Lane.START, KeyRanges.NONE);
    }
    return head != null;
  }
}
