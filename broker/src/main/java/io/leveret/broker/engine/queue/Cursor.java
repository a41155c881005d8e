package io.leveret.broker.engine.queue;

import io.leveret.broker.selector.Selector;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** How far a selecting or browsing consumer has looked in each lane, so that it looks only once. */
final class Cursor {
  private static final int KEY_BITS = 55;
  private static final long KEY_MASK = (1L << KEY_BITS) - 1;

  private final @Nullable Selector selector;
  private final long[] positions;

  /** The only place that it wants, or -1. */
  private final long place;

  Cursor(@Nullable Selector selector, int maxPriority, long place) {
    this.selector = selector;
    this.positions = new long[maxPriority + 1];
    this.place = place;
    if (place >= 0) {
      Arrays.setAll(positions, lane -> lane == place >> KEY_BITS ? place & KEY_MASK : KEY_MASK);
    }
  }

  static long placeOf(Entry entry) {
    return (long) entry.lane.number << KEY_BITS | entry.key;
  }

  @Nullable String correlationId() {
    return selector == null ? null : selector.requiredCorrelationId();
  }

  long position(Lane lane) {
    return positions[lane.number];
  }

  boolean wants(Entry entry) {
    return (place < 0 || place == placeOf(entry))
        && (selector == null || selector.matches(entry.message(), entry.failedAttempts));
  }

  void pass(Entry entry) {
    positions[entry.lane.number] = place < 0 ? entry.key + 1 : KEY_MASK;
  }

  /** Goes back to an entry that has returned to its lane, if it may be wanted. */
  void rewindTo(Entry entry) {
    if (place < 0 && entry.key < position(entry.lane) && (entry.message == null || wants(entry))) {
      positions[entry.lane.number] = entry.key;
    }
  }
}
