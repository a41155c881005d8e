package io.leveret.broker.engine.queue;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * What a queue does by itself, after each operation and when its timer fires. The queue's lock
 * guards it.
 */
final class Upkeep {
  /** The most that one turn with the lock pages out. */
  private static final long PAGE_OUT_BYTES = 4 << 20;

  /** The consumers to signal after the next advance. */
  final Set<QueueConsumer> awaitingDrain = new LinkedHashSet<>();

  private final MessageQueue queue;
  private final Resources resources;
  private final Backlog backlog;
  private final Schedule schedule;
  private final Dispatcher dispatcher;
  private final Limits limits;
  private final Departures departures;
  private final Pager pager;
  private boolean stopped;
  private long lastUsedMs;
  private long timerAtMs = Entry.NEVER;
  private Runnable cancelTimer = () -> {};

  Upkeep(
      MessageQueue queue,
      Resources resources,
      Backlog backlog,
      Schedule schedule,
      Dispatcher dispatcher,
      Limits limits,
      Departures departures,
      Pager pager) {
    this.queue = queue;
    this.resources = resources;
    this.backlog = backlog;
    this.schedule = schedule;
    this.dispatcher = dispatcher;
    this.limits = limits;
    this.departures = departures;
    this.pager = pager;
    this.lastUsedMs = resources.timers().nowMs();
  }

  /** Puts off {@code x-expires}. */
  void noteUse() {
    lastUsedMs = resources.timers().nowMs();
  }

  void stop() {
    stopped = true;
  }

  void cancelTimer() {
    cancelTimer.run();
  }

  void advance() {
    advance(resources.timers().nowMs());
  }

  /** Does whatever has become possible, and tells whether that sent messages to the disk. */
  boolean advance(long nowMs) {
    // Once the store has stopped, acks could not be kept, and deliveries would only be repeated.
    if (!queue.isDeleted() && !stopped && (pager.canWrite() || !queue.isDurable())) {
      dispatcher.dispatch(nowMs);
      long nextMs = Math.min(limits.enforce(nowMs), releaseDue(nowMs));
      if (resources.memory().isTight()) {
        pageOutBeyond(2 * resources.memory().share());
      }
      wakeAt(Math.min(Math.min(nextMs, dispatcher.nextRetryMs()), unusedUntilMs()), nowMs);
    }
    boolean pagedOut = pager.isPagingOut();
    pager.flush();
    departures.forwardNext();
    if (!awaitingDrain.isEmpty()) {
      awaitingDrain.forEach(QueueConsumer::signal);
      awaitingDrain.clear();
    }
    return pagedOut;
  }

  /** Sends on the delayed messages that are due, and returns when next to look. */
  private long releaseDue(long nowMs) {
    for (Entry due; !departures.isBusy() && (due = schedule.pollDue(nowMs)) != null; ) {
      departures.add(due, Departure.Reason.DUE);
    }
    long nextMs = schedule.nextDueMs();
    return nextMs > nowMs ? nextMs : Entry.NEVER;
  }

  boolean pageOutBeyond(long keepBytes) {
    boolean found = false;
    for (Lane lane : pager.canWrite() ? lanes() : List.<Lane>of()) {
      long excess = lane.residentBytes() - keepBytes;
      if (excess > 0) {
        lane.pageOut(Math.min(excess, PAGE_OUT_BYTES));
        found = true;
      }
    }
    return found;
  }

  private long unusedUntilMs() {
    return queue.config().expiresMs() == 0 || dispatcher.consumers.count() > 0
        ? Entry.NEVER
        : lastUsedMs + queue.config().expiresMs();
  }

  private void wakeAt(long timeMs, long nowMs) {
    if (timeMs < timerAtMs) {
      cancelTimer.run();
      timerAtMs = timeMs;
      cancelTimer = resources.timers().schedule(this::wake, timeMs - nowMs);
    }
  }

  private void wake() {
    boolean expired;
    synchronized (queue) {
      expired = unusedUntilMs() <= resources.timers().nowMs();
    }
    if (expired) {
      queue.host().deleteUnused(queue);
    }
    queue.update(() -> timerAtMs = Entry.NEVER);
  }

  List<Lane> lanes() {
    List<Lane> lanes = new ArrayList<>(schedule.lanes());
    Collections.addAll(lanes, backlog.lanes());
    return lanes;
  }
}
