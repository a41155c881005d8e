package io.leveret.broker.engine.queue;

import static java.util.Objects.requireNonNull;

import io.leveret.broker.engine.stats.Count;
import io.leveret.broker.session.RetryPolicy;
import io.leveret.broker.session.SubscriptionSpec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Moves a queue's entries between its ready messages, its consumers, its retries and its exits.
 * Every method runs under the queue's lock.
 */
final class Dispatcher {
  final Consumers consumers;
  final MessageGroups groups = new MessageGroups();
  private final MessageQueue queue;
  private final Backlog backlog;
  private final Departures departures;
  private final Pager pager;

  private final PriorityQueue<Entry> retries =
      new PriorityQueue<>(1, Comparator.comparingLong(entry -> entry.timeMs));
  private final List<QueueConsumer> unserved = new ArrayList<>();
  private long retryBytes;

  Dispatcher(MessageQueue queue, Backlog backlog, Departures departures, Pager pager) {
    this.queue = queue;
    this.backlog = backlog;
    this.departures = departures;
    this.pager = pager;
    this.consumers = new Consumers(queue.config().singleActiveConsumer());
  }

  /** Returns the messages that no consumer has. */
  long readyCount() {
    return backlog.size() + groups.size() + retries.size();
  }

  /** Returns the size of the bodies that are ready, or stand aside for their groups. */
  long readyBodyBytes() {
    return backlog.bodyBytes() + groups.bodyBytes();
  }

  /** Gives ready messages to the consumers that have room. */
  void dispatch(long nowMs) {
    while (!retries.isEmpty() && retries.element().timeMs <= nowMs) {
      Entry due = retries.remove();
      retryBytes -= due.weight();
      groups.retryNow(due);
      putBack(due);
    }
    for (QueueConsumer consumer; mayDispatch() && (consumer = consumers.next()) != null; ) {
      if (serve(consumer, nowMs)) {
        consumer.signal();
        consumers.offer(consumer);
      } else {
        unserved.add(consumer);
        if (consumer.waitsForDisk && consumers.areAlike()) {
          break;
        }
      }
    }
    if (!unserved.isEmpty()) {
      unserved.forEach(consumers::keepPlace);
      unserved.clear();
    }
  }

  /**
   * When nearly everything fails, waiting retries would fill the heap; a pause costs nothing then.
   */
  boolean mayDispatch() {
    return (groups.size() > 0 || backlog.front() != null)
        && (retries.isEmpty() || (long) retries.size() * Entry.BYTES < pager.memory.limit() / 8);
  }

  long nextRetryMs() {
    return retries.isEmpty() ? Entry.NEVER : retries.element().timeMs;
  }

  private boolean serve(QueueConsumer consumer, long nowMs) {
    for (Entry entry; (entry = takeFor(consumer)) != null; ) {
      if (consumer.browses()) {
        if (entry.expiresAtMs >= nowMs && entry.failedAttempts != Entry.REJECTED) {
          consumer.give(entry, false, pager);
          return true;
        }
      } else if (entry.failedAttempts == Entry.REJECTED) {
        deadLetter(entry, Departure.Reason.REJECTED);
      } else if (entry.expiresAtMs < nowMs || (entry.expiresAtMs == nowMs && entry.redelivered)) {
        deadLetter(entry, Departure.Reason.EXPIRED);
      } else if (consumer.admits(entry)) {
        entry.timeMs = nowMs;
        consumer.give(entry, queue.config().countsDeliveries(), pager);
        entry.lane.readAhead();
        return true;
      } else {
        putBack(entry);
        break;
      }
    }
    return false;
  }

  private @Nullable Entry takeFor(QueueConsumer consumer) {
    while (true) {
      Entry grouped = consumer.honoursGroups ? groups.pollFor(consumer) : null;
      if (grouped != null) {
        return grouped;
      }
      Entry entry = backlog.peekFor(consumer);
      if (entry == null
          || (consumer.honoursGroups
              && groups.bytes() > 0
              && groups.bytes() > pager.memory.allowance())) {
        return null;
      }
      if (consumer.browses()) {
        requireNonNull(consumer.cursor).pass(entry);
        return entry;
      }
      entry.lane.take(entry);
      if (!consumer.honoursGroups || !groups.claim(entry)) {
        return entry;
      }
    }
  }

  /** Carries out an outcome that the journal has been told of. */
  void settle(Entry entry, Outcome outcome, long nowMs) {
    QueueConsumer consumer = entry.consumer;
    RetryPolicy policy =
        consumer != null && consumer.spec.retry() != null
            ? consumer.spec.retry()
            : queue.config().retry();
    if (consumer != null) {
      consumer.settled(entry);
      consumers.offer(consumer);
    }
    // A stream's AMQP consumer only moves on, as with RabbitMQ; a JMS one may retry.
    boolean movesOn =
        outcome == Outcome.REQUEUE
            && queue.config().type() == QueueType.STREAM
            && consumer != null
            && consumer.spec.mode() == SubscriptionSpec.Mode.PUSH;
    if (outcome == Outcome.ACK || movesOn || queue.isDeleted()) {
      groups.leave(entry);
      entry.lane.forget(entry);
      pager.free(entry);
    } else if (outcome == Outcome.RELEASE) {
      putBack(entry);
    } else if (outcome == Outcome.REJECT) {
      deadLetter(entry, Departure.Reason.REJECTED);
    } else if (policy.isExhaustedBy(entry.failedAttempts)) {
      deadLetter(entry, Departure.Reason.DELIVERY_LIMIT);
    } else {
      retry(entry, policy.delayMsAfter(entry.failedAttempts), nowMs);
    }
  }

  private void retry(Entry entry, long delayMs, long nowMs) {
    entry.failure = null;
    if (delayMs <= 0) {
      putBack(entry);
      return;
    }
    if ((pager.memory.isScarce() || retryBytes > pager.memory.allowance())
        && entry.group == null
        && pager.canWrite()) {
      pager.shed(entry);
    }
    entry.timeMs = nowMs + Math.min(delayMs, Entry.NEVER - 1 - nowMs);
    groups.retryLater(entry);
    retries.add(entry);
    retryBytes += entry.weight();
  }

  private void putBack(Entry entry) {
    if (!consumers.anyHonoursGroups()) {
      groups.leave(entry);
    }
    if (!groups.putBack(entry)) {
      consumers.rewindTo(entry);
      entry.lane.putBack(entry);
    }
  }

  /** Ends a taken entry's stay. One that is past its delivery limit always has somewhere to go. */
  void deadLetter(Entry entry, Departure.Reason reason) {
    queue.tally.add(Count.DEAD_LETTER, 1);
    groups.leave(entry);
    if (reason == Departure.Reason.DELIVERY_LIMIT || queue.config().deadLetterExchange() != null) {
      departures.add(entry, reason);
    } else {
      pager.discard(entry);
    }
  }

  /** Tells whether it was here. What stood aside for its groups is everyone's again. */
  boolean remove(QueueConsumer consumer) {
    boolean removed = consumers.remove(consumer);
    if (!consumers.anyHonoursGroups()) {
      groups.drain().forEach(this::putBack);
    }
    return removed;
  }

  /** Drops the messages that no consumer has. */
  void purge() {
    for (Entry entry : retries) {
      groups.retryNow(entry);
      groups.leave(entry);
      pager.discard(entry);
    }
    retries.clear();
    retryBytes = 0;
    groups.drain().forEach(pager::discard);
    for (Lane lane : backlog.lanes()) {
      lane.purge();
    }
  }
}
