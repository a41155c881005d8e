package io.leveret.broker.engine.queue;

import java.util.ArrayList;
import java.util.List;

/** The part of a batch that concerns one queue, which is locked once for all of it. */
final class Visit {
  enum State {
    OPEN,
    RESERVED,
    COMPLETED,
    ABANDONED
  }

  final MessageQueue queue;
  final List<Entry> arriving = new ArrayList<>();
  final List<Entry> settled = new ArrayList<>();
  State state = State.OPEN;
  long timeMs;
  int acks;
  int nacks;

  Visit(MessageQueue queue) {
    this.queue = queue;
  }
}
