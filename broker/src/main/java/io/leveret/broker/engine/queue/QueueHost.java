package io.leveret.broker.engine.queue;

import java.util.List;

/** What a queue needs from its vhost. It is called with no lock held. */
public interface QueueHost {
  /**
   * Moves messages that have left the queue to where they go next, and acks each there. It stops at
   * a full batch, and returns how many it has moved.
   */
  int forward(MessageQueue queue, List<Departure> departures);

  /** The queue should go, unless it has gained a consumer meanwhile. */
  void deleteUnused(MessageQueue queue);
}
