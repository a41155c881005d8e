package io.leveret.broker.engine.queue;

import io.leveret.broker.selector.Selector;
import org.jspecify.annotations.Nullable;

/** How far a selecting or browsing consumer has looked in each lane, so that it looks only once. */
final class Cursor {
  private final @Nullable Selector selector;
  private final long[] positions;

  Cursor(@Nullable Selector selector, int maxPriority) {
    this.selector = selector;
    this.positions = new long[maxPriority + 1];
  }

  @Nullable String correlationId() {
    return selector == null ? null : selector.requiredCorrelationId();
  }

  long position(Lane lane) {
    return positions[lane.number];
  }

  boolean wants(Entry entry) {
    return selector == null || selector.matches(entry.message(), entry.failedAttempts);
  }

  void pass(Entry entry) {
    positions[entry.lane.number] = entry.key + 1;
  }

  /** Goes back to an entry that has returned to its lane, if it may be wanted. */
  void rewindTo(Entry entry) {
    if (entry.key < position(entry.lane) && (entry.message == null || wants(entry))) {
      positions[entry.lane.number] = entry.key;
    }
  }
}
