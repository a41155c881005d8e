package io.leveret.broker.session;

import org.jspecify.annotations.Nullable;

/** A deployed message-driven bean, as the adapter shows it to operators. Thread-safe. */
public interface Mdb {
  /**
   * An MDB at one moment.
   *
   * @param paused whether an operator has paused it
   * @param holdUp what else keeps it from its messages, or null
   * @param busySessions how many of its sessions are in a delivery
   */
  record Status(
      String name,
      String vhost,
      String queue,
      boolean paused,
      @Nullable String holdUp,
      int busySessions,
      int maxSessions) {}

  Status status();

  /** Stops or restarts deliveries. Those in flight finish. */
  void setPaused(boolean paused);
}
