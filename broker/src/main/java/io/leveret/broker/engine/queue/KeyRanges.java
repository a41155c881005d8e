package io.leveret.broker.engine.queue;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/** A set of keys, kept as disjoint ranges. */
final class KeyRanges {
  /** What a search returns when it finds no key. */
  static final long NONE = Long.MAX_VALUE;

  private final NavigableMap<Long, Long> lastByFirst = new TreeMap<>();

  KeyRanges copy() {
    KeyRanges copy = new KeyRanges();
    copy.lastByFirst.putAll(lastByFirst);
    return copy;
  }

  /** Returns the lowest key in the set that is at least the one given. */
  long ceiling(long key) {
    Map.Entry<Long, Long> around = lastByFirst.floorEntry(key);
    if (around != null && around.getValue() >= key) {
      return key;
    }
    Long next = lastByFirst.higherKey(key);
    return next == null ? NONE : next;
  }

  /** Returns the end of the last range that starts at or below a key. */
  long endOfRangeAt(long key) {
    Map.Entry<Long, Long> range = lastByFirst.floorEntry(key);
    return range == null ? NONE : range.getValue();
  }

  /** Adds keys, and joins the ranges that this overlaps. */
  void add(long first, long last) {
    Map.Entry<Long, Long> below = lastByFirst.floorEntry(first);
    long from = below != null && below.getValue() >= first ? below.getKey() : first;
    long end = endOfRangeAt(last);
    lastByFirst.subMap(from, true, last, true).clear();
    lastByFirst.put(from, end == NONE ? last : Math.max(end, last));
  }

  void remove(long first, long last) {
    long end = endOfRangeAt(last);
    if (end == NONE || end < first) {
      return;
    }
    Map.Entry<Long, Long> below = lastByFirst.lowerEntry(first);
    lastByFirst.subMap(first, true, last, true).clear();
    if (below != null && below.getValue() >= first) {
      lastByFirst.put(below.getKey(), first - 1);
    }
    if (end > last) {
      lastByFirst.put(last + 1, end);
    }
  }

  void forEach(BiConsumer<Long, Long> range) {
    lastByFirst.forEach(range);
  }

  void clear() {
    lastByFirst.clear();
  }
}
