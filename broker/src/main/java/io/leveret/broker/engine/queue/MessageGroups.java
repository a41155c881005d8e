package io.leveret.broker.engine.queue;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each {@code JMSXGroupID} in order across consumers. A group's messages are with one
 * consumer at a time, and none while one of them waits for a retry; the rest stand aside here.
 */
final class MessageGroups {
  private static final String HEADER = "JMSXGroupID";

  private static final Comparator<Entry> QUEUE_ORDER =
      Comparator.<Entry>comparingInt(entry -> -entry.lane.number)
          .thenComparingLong(entry -> entry.key);

  static final class Group {
    private final String id;
    private final PriorityQueue<Entry> waiting = new PriorityQueue<>(1, QUEUE_ORDER);
    private @Nullable QueueConsumer owner;
    private int delivered;
    private int retrying;

    private Group(String id) {
      this.id = id;
    }

    private boolean isOpenTo(QueueConsumer consumer) {
      return retrying == 0 && (delivered == 0 || owner == consumer);
    }
  }

  private final Map<String, Group> groups = new HashMap<>();
  private final Set<Group> withWaiting = new LinkedHashSet<>();
  private int waitingCount;
  private long waitingBytes;
  private long waitingBodyBytes;

  int size() {
    return waitingCount;
  }

  long bytes() {
    return waitingBytes;
  }

  long bodyBytes() {
    return waitingBodyBytes;
  }

  static @Nullable String groupOf(Entry entry) {
    return entry.message().properties().headers().get(HEADER) instanceof String id ? id : null;
  }

  /** Sets a taken entry aside if it is in a group, and tells whether it did. */
  boolean claim(Entry entry) {
    String id = groupOf(entry);
    if (id == null) {
      return false;
    }
    entry.group = groups.computeIfAbsent(id, Group::new);
    setAside(entry.group, entry);
    return true;
  }

  /** Takes the first entry of a group that this consumer may have now. */
  @Nullable Entry pollFor(QueueConsumer consumer) {
    if (waitingCount == 0) {
      return null;
    }
    for (Group group : withWaiting) {
      if (group.isOpenTo(consumer)
          && (consumer.cursor == null || consumer.cursor.wants(group.waiting.element()))) {
        group.owner = consumer;
        group.delivered++;
        return takeFirst(group);
      }
    }
    return null;
  }

  /** Keeps an entry's group closed until it comes back from its wait. */
  void retryLater(Entry entry) {
    if (entry.group != null) {
      entry.group.delivered--;
      entry.group.retrying++;
    }
  }

  void retryNow(Entry entry) {
    if (entry.group != null) {
      entry.group.retrying--;
      entry.group.delivered++;
    }
  }

  /** Takes back an entry that is in a group, and tells whether it was. */
  boolean putBack(Entry entry) {
    if (entry.group == null) {
      return false;
    }
    entry.group.delivered--;
    setAside(entry.group, entry);
    return true;
  }

  /** Notes that a delivered entry will not come back. */
  void leave(Entry entry) {
    Group group = entry.group;
    if (group != null) {
      entry.group = null;
      group.delivered--;
      dropIfIdle(group);
    }
  }

  /** Removes every entry that stands aside. */
  List<Entry> drain() {
    List<Entry> entries = new ArrayList<>();
    while (waitingCount > 0) {
      entries.add(removeFirst(withWaiting.iterator().next()));
    }
    return entries;
  }

  /** Removes the first entry that stands aside, unless the backlog has an earlier one. */
  @Nullable Entry pollAheadOf(@Nullable Lane front) {
    if (waitingCount == 0) {
      return null;
    }
    Group group =
        Collections.min(
            withWaiting, Comparator.comparing(each -> each.waiting.element(), QUEUE_ORDER));
    Entry first = group.waiting.element();
    boolean isAhead =
        front == null
            || first.lane.number > front.number
            || (first.lane == front && first.key < front.firstKey());
    return isAhead ? removeFirst(group) : null;
  }

  private Entry removeFirst(Group group) {
    Entry entry = takeFirst(group);
    entry.group = null;
    dropIfIdle(group);
    return entry;
  }

  private void setAside(Group group, Entry entry) {
    group.waiting.add(entry);
    withWaiting.add(group);
    waitingCount++;
    waitingBytes += entry.weight();
    waitingBodyBytes += entry.bodyBytes;
  }

  private Entry takeFirst(Group group) {
    Entry entry = group.waiting.remove();
    if (group.waiting.isEmpty()) {
      withWaiting.remove(group);
    }
    waitingCount--;
    waitingBytes -= entry.weight();
    waitingBodyBytes -= entry.bodyBytes;
    return entry;
  }

  private void dropIfIdle(Group group) {
    if (group.delivered == 0 && group.retrying == 0 && group.waiting.isEmpty()) {
      groups.remove(group.id);
    }
  }
}
