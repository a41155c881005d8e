package io.leveret.broker.engine;

import io.leveret.broker.engine.stats.Tally;
import java.util.HashSet;
import java.util.Set;

/** A vhost's connections, and what their sessions have counted since the start. Thread-safe. */
final class Traffic {
  private final Set<EngineSession> open = new HashSet<>();
  private final Tally closed = new Tally();
  private int connections;

  /** Takes a place for a connection, and tells whether the limit left one. */
  synchronized boolean admit(long limit) {
    boolean room = connections < limit;
    connections += room ? 1 : 0;
    return room;
  }

  synchronized void dismiss() {
    connections--;
  }

  synchronized void opened(EngineSession session) {
    open.add(session);
  }

  synchronized void closed(EngineSession session) {
    open.remove(session);
    closed.add(session.tally());
  }

  synchronized Tally total() {
    Tally total = closed.copy();
    open.forEach(session -> total.add(session.tally()));
    return total;
  }
}
