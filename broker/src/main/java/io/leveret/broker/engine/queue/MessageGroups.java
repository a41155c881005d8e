package io.leveret.broker.engine.queue;

import java.util.ArrayList;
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

  static final class Group {
    private final String id;
    private final PriorityQueue<Entry> waiting =
        new PriorityQueue<>(
            1,
            Comparator.<Entry>comparingInt(entry -> -entry.lane.number)
                .thenComparingLong(entry -> entry.key));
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

  int size() {
    return waitingCount;
  }

  long bytes() {
    return waitingBytes;
  }

  /** Sets a taken entry aside if it is in a group, and tells whether it did. */
  boolean claim(Entry entry) {
    if (!(entry.message().properties().headers().get(HEADER) instanceof String id)) {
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
      Group group = withWaiting.iterator().next();
      Entry entry = takeFirst(group);
      entry.group = null;
      entries.add(entry);
      dropIfIdle(group);
    }
    return entries;
  }

  private void setAside(Group group, Entry entry) {
    group.waiting.add(entry);
    withWaiting.add(group);
    waitingCount++;
    waitingBytes += entry.weight();
  }

  private Entry takeFirst(Group group) {
    Entry entry = group.waiting.remove();
    if (group.waiting.isEmpty()) {
      withWaiting.remove(group);
    }
    waitingCount--;
    waitingBytes -= entry.weight();
    return entry;
  }

  private void dropIfIdle(Group group) {
    if (group.delivered == 0 && group.retrying == 0 && group.waiting.isEmpty()) {
      groups.remove(group.id);
    }
  }
}
