package io.leveret.broker.engine.queue;

import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A lane's ready keys by correlation id, so that a request's reply is found without a scan, on disk
 * too. The first selector that asks for an id starts it. It may name too many keys, never too few.
 */
final class CorrelationIndex {
  private static final int BYTES_PER_KEY = 80;

  private record Slot(int idHash, long key) implements Comparable<Slot> {
    @Override
    public int compareTo(Slot other) {
      return idHash != other.idHash
          ? Integer.compare(idHash, other.idHash)
          : Long.compare(key, other.key);
    }
  }

  private final NavigableSet<Slot> slots = new TreeSet<>();
  private final KeyRanges unread;
  private final Pager pager;

  /** The key from which it gave up, having reached its allowance. From there on, selectors scan. */
  private long fullAt = KeyRanges.NONE;

  CorrelationIndex(KeyRanges unread, Pager pager) {
    this.unread = unread;
    this.pager = pager;
  }

  void add(Entry entry) {
    if (entry.message == null) {
      unread.add(entry.key, entry.key);
      return;
    }
    Slot slot = slot(entry);
    if (slot == null || slots.contains(slot)) {
      return;
    }
    if (pager.memory.isScarce() || (long) slots.size() * BYTES_PER_KEY > pager.memory.limit() / 4) {
      fullAt = Math.min(fullAt, entry.key);
    } else {
      slots.add(slot);
      pager.charge(BYTES_PER_KEY);
    }
  }

  void remove(Entry entry) {
    Slot slot = slot(entry);
    if (slot != null && slots.remove(slot)) {
      pager.charge(-BYTES_PER_KEY);
    }
    if (entry.lane.size() == 0) {
      fullAt = KeyRanges.NONE;
    }
  }

  /** Notes that whatever is ready between two keys has been added. */
  void markIndexed(long firstKey, long lastKey) {
    unread.remove(firstKey, lastKey);
  }

  long firstCandidate(String correlationId, long fromKey) {
    Slot slot = slots.ceiling(new Slot(correlationId.hashCode(), fromKey));
    long known =
        slot != null && slot.idHash == correlationId.hashCode() ? slot.key : KeyRanges.NONE;
    return Math.min(known, Math.min(unread.ceiling(fromKey), Math.max(fullAt, fromKey)));
  }

  void release() {
    pager.charge(-(long) slots.size() * BYTES_PER_KEY);
  }

  private static @Nullable Slot slot(Entry entry) {
    String id = entry.message().properties().correlationId();
    return id == null ? null : new Slot(id.hashCode(), entry.key);
  }
}
