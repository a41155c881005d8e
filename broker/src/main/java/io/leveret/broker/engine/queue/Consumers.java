package io.leveret.broker.engine.queue;

import static io.leveret.broker.session.ReplyCode.ACCESS_REFUSED;
import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.PriorityQueue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A queue's consumers, and whose turn it is: by priority, and then round robin. */
final class Consumers {
  private final Set<QueueConsumer> all = new LinkedHashSet<>();
  private final Set<QueueConsumer> selecting = new LinkedHashSet<>();
  private final PriorityQueue<QueueConsumer> line =
      new PriorityQueue<>(
          1,
          (a, b) ->
              a.priority != b.priority
                  ? Integer.compare(b.priority, a.priority)
                  : Long.compare(a.turn, b.turn));
  private final boolean singleActive;
  private @Nullable QueueConsumer active;
  private boolean exclusive;
  private int counted;
  private int honouringGroups;
  private long lastTurn;

  Consumers(boolean singleActive) {
    this.singleActive = singleActive;
  }

  int count() {
    return counted;
  }

  boolean isActive(QueueConsumer consumer) {
    return !singleActive || consumer == active;
  }

  boolean anyHonoursGroups() {
    return honouringGroups > 0;
  }

  Collection<QueueConsumer> all() {
    return all;
  }

  void add(QueueConsumer consumer) {
    if (consumer.counts()) {
      if (exclusive || (consumer.spec.exclusive() && (counted > 0 || singleActive))) {
        throw ACCESS_REFUSED.because(consumer.queue.description() + " in exclusive use");
      }
      exclusive = consumer.spec.exclusive();
      counted++;
      active = active == null ? consumer : active;
    }
    all.add(consumer);
    honouringGroups += consumer.honoursGroups ? 1 : 0;
    if (consumer.cursor != null && !consumer.browses()) {
      selecting.add(consumer);
    }
    offer(consumer);
  }

  /** Tells whether it was here. */
  boolean remove(QueueConsumer consumer) {
    if (!all.remove(consumer)) {
      return false;
    }
    selecting.remove(consumer);
    line.remove(consumer);
    honouringGroups -= consumer.honoursGroups ? 1 : 0;
    if (consumer.counts()) {
      counted--;
      exclusive = false;
    }
    if (consumer == active) {
      active =
          !singleActive
              ? null
              : all.stream()
                  .filter(QueueConsumer::counts)
                  .min(Comparator.comparingInt(next -> -next.priority))
                  .orElse(null);
      if (active != null) {
        offer(active);
      }
    }
    return true;
  }

  /** Puts a consumer at the back of the line, if it has room and is not in it. */
  void offer(QueueConsumer consumer) {
    if (!consumer.inLine
        && consumer.room() > 0
        && (!singleActive || !consumer.counts() || consumer == active)) {
      consumer.turn = ++lastTurn;
      keepPlace(consumer);
    }
  }

  /** Puts a consumer that got nothing back where it stood. */
  void keepPlace(QueueConsumer consumer) {
    consumer.inLine = true;
    line.add(consumer);
  }

  /** Takes the first in line that still has room. */
  @Nullable QueueConsumer next() {
    for (QueueConsumer next; (next = line.poll()) != null; ) {
      next.inLine = false;
      if (next.room() > 0) {
        return next;
      }
    }
    return null;
  }

  /** Tells whether only the consumer at the head of the line decides what can be dispatched. */
  boolean areAlike() {
    return selecting.isEmpty() && honouringGroups == 0 && counted == all.size();
  }

  /** Returns how many messages would go straight to consumers now. */
  long room() {
    return line.stream()
        .filter(consumer -> consumer.cursor == null)
        .mapToLong(QueueConsumer::room)
        .sum();
  }

  void rewindTo(Entry entry) {
    if (!selecting.isEmpty()) {
      selecting.forEach(consumer -> requireNonNull(consumer.cursor).rewindTo(entry));
    }
  }
}
