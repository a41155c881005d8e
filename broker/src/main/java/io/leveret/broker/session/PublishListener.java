package io.leveret.broker.session;

import io.leveret.broker.message.Message;

/**
 * Hears what became of a batch. A session numbers its publishes from 1, and each one outside a
 * transaction gets exactly one outcome, not always in order.
 */
public interface PublishListener {
  PublishListener NONE = new PublishListener() {};

  /**
   * A mandatory message reached no queue. Called before its outcome: inside the flush, unless the
   * queues are on another node.
   */
  default void returned(Message message) {}

  /**
   * These publishes are over. If {@code accepted}, every queue that they were routed to has them,
   * synced where they are persistent and the queue is durable. Called on any thread.
   */
  default void settled(long first, long last, boolean accepted) {}
}
