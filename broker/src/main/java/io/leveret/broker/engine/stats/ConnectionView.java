package io.leveret.broker.engine.stats;

import io.leveret.broker.session.Peer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an operator sees of a connection. Any thread may use it. */
public interface ConnectionView {
  /** Whether it may publish. In lower case, these are RabbitMQ's names. */
  enum State {
    RUNNING,
    /** It has lately run out of credit. */
    FLOW,
    /** An alarm is on, and will stop its next publish. */
    BLOCKING,
    /** An alarm has stopped it. */
    BLOCKED
  }

  String name();

  /** Returns the id that it was opened with, or else a number. */
  String id();

  String vhostName();

  /** Returns its user, which is empty for code that is trusted in the broker's own JVM. */
  String user();

  /** Returns null if it has no socket. */
  @Nullable Peer peer();

  long openedAtMs();

  State state();

  List<SessionView> sessions();

  /** Ends it, and tells its client why. */
  void kick(String reason);
}
