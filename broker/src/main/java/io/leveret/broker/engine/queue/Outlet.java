package io.leveret.broker.engine.queue;

import io.leveret.broker.engine.stats.ConsumerStats;
import java.util.List;

/** What a queue's consumers ask of it. Each call takes the queue's lock. */
final class Outlet {
  private final MessageQueue queue;
  private final Backlog backlog;
  private final Intake intake;
  private final Dispatcher dispatcher;
  private final Pager pager;
  private final Upkeep upkeep;

  Outlet(
      MessageQueue queue,
      Backlog backlog,
      Intake intake,
      Dispatcher dispatcher,
      Pager pager,
      Upkeep upkeep) {
    this.queue = queue;
    this.backlog = backlog;
    this.intake = intake;
    this.dispatcher = dispatcher;
    this.pager = pager;
    this.upkeep = upkeep;
  }

  ConsumerStats statsOf(QueueConsumer consumer) {
    synchronized (queue) {
      return consumer.stats(dispatcher.consumers.isActive(consumer));
    }
  }

  void refill(QueueConsumer consumer) {
    synchronized (queue) {
      if (!consumer.hasMail() && !consumer.ended) {
        consumer.want();
        dispatcher.consumers.offer(consumer);
        if (dispatcher.readyCount() > 0) {
          upkeep.advance();
        }
      }
      consumer.swap();
      dispatcher.consumers.offer(consumer);
    }
  }

  /** Ends the entries that a consumer took without acks, and empties the list. */
  void autoAck(List<Entry> entries) {
    synchronized (queue) {
      for (Entry entry : entries) {
        if (entry.stored) {
          pager.changes().remove(entry.lane.list, entry.key);
        }
        dispatcher.settle(entry, Outcome.ACK, 0);
      }
      entries.clear();
      upkeep.advance();
    }
  }

  boolean isDrainedFor(QueueConsumer consumer) {
    synchronized (queue) {
      boolean reading =
          consumer.waitsForDisk
              && backlog.size() > 0
              && dispatcher.mayDispatch()
              && pager.canWrite();
      if (!consumer.hasMail() && (queue.isDeleted() || !(reading || intake.isHoldingBack()))) {
        return true;
      }
      upkeep.awaitingDrain.add(consumer);
      return false;
    }
  }

  void pause(QueueConsumer consumer, List<Entry> autoAcked) {
    synchronized (queue) {
      upkeep.awaitingDrain.remove(consumer);
      consumer.withdraw().forEach(entry -> dispatcher.settle(entry, Outcome.RELEASE, 0));
      autoAck(autoAcked);
    }
  }

  void unsubscribe(QueueConsumer consumer, List<Entry> autoAcked) {
    boolean unused;
    synchronized (queue) {
      consumer.ended = true;
      unused =
          dispatcher.remove(consumer) && consumer.counts() && dispatcher.consumers.count() == 0;
      upkeep.noteUse();
      pause(consumer, autoAcked);
    }
    if (unused && queue.spec().autoDelete()) {
      queue.host().deleteUnused(queue);
    }
  }
}
