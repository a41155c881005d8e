package io.leveret.broker.engine.queue;

import io.leveret.broker.engine.stats.Count;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Brings new messages into a queue in two steps. First they get their keys, which the journal
 * needs; once it has been handed them, they become ready, in key order. So no ack can reach the
 * journal before its message does. Every method runs under the queue's lock.
 */
final class Intake {
  long enqueued;
  private final MessageQueue queue;
  private final Backlog backlog;
  private final Schedule schedule;
  private final Limits limits;
  private final Dispatcher dispatcher;
  private final Pager pager;
  private final Deque<Visit> reserved = new ArrayDeque<>(2);

  Intake(
      MessageQueue queue,
      Backlog backlog,
      Schedule schedule,
      Limits limits,
      Dispatcher dispatcher,
      Pager pager) {
    this.queue = queue;
    this.backlog = backlog;
    this.schedule = schedule;
    this.limits = limits;
    this.dispatcher = dispatcher;
    this.pager = pager;
  }

  void reserve(Visit visit) {
    QueueConfig config = queue.config();
    limits.reserve(visit.arriving);
    for (Entry entry : visit.arriving) {
      entry.enqueuedAtMs = visit.timeMs;
      entry.stored = entry.durable && entry.getsIn();
      long dueMs = Math.max(entry.timeMs, visit.timeMs + queue.delayMs(entry.message()));
      if (!entry.getsIn()) {
        entry.key = Lane.START;
      } else if (dueMs > visit.timeMs) {
        schedule.reserve(entry, dueMs);
      } else {
        entry.lane = backlog.lane(config.priorityOf(entry.message()));
        entry.key = entry.lane.nextKey();
        entry.expiresAtMs = config.expiresAtMs(entry.message(), visit.timeMs);
      }
    }
    visit.state = Visit.State.RESERVED;
    reserved.add(visit);
  }

  /** Tells whether a visit's messages would be refused now, and changes nothing. */
  boolean wouldRefuse(Visit visit) {
    limits.reserve(visit.arriving);
    boolean refused = false;
    for (Entry entry : visit.arriving) {
      limits.release(entry);
      refused |= entry.refused;
      entry.refused = false;
    }
    return refused;
  }

  /** Lets in the visits that are over, up to the first that is not. */
  void admit() {
    while (!reserved.isEmpty() && reserved.element().state != Visit.State.RESERVED) {
      Visit visit = reserved.remove();
      for (Entry entry : visit.arriving) {
        limits.release(entry);
        admit(entry, visit.state == Visit.State.COMPLETED);
      }
    }
  }

  private void admit(Entry entry, boolean written) {
    if (!written) {
      entry.lane.forget(entry);
      pager.free(entry);
    } else if (queue.isDeleted()) {
      pager.discard(entry);
    } else if (entry.getsIn()) {
      queue.tally.add(Count.PUBLISH, 1);
      if (entry.lane.number < Schedule.FIRST_LANE) {
        entry.lane.add(entry);
        enqueued++;
      } else {
        entry.lane.putBack(entry);
      }
    } else if (!entry.duplicate
        && queue.config().overflow() == QueueConfig.Overflow.REJECT_PUBLISH_DLX) {
      dispatcher.deadLetter(entry, Departure.Reason.MAXLEN);
    } else {
      pager.free(entry);
    }
  }

  /** Tells whether messages that their publisher was told about wait behind another's. */
  boolean isHoldingBack() {
    return !reserved.isEmpty()
        && reserved.stream().anyMatch(visit -> visit.state == Visit.State.COMPLETED);
  }
}
