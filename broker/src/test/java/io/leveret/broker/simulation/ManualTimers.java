package io.leveret.broker.simulation;

import io.leveret.broker.util.Timers;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;

/** A clock that moves, and tasks that run, only when a test says so. */
public final class ManualTimers implements Timers {
  private record Task(long dueMs, long serial, Runnable action) {}

  private final NavigableSet<Task> tasks =
      new TreeSet<>(Comparator.comparingLong(Task::dueMs).thenComparingLong(Task::serial));
  private long nowMs;
  private long serial;

  ManualTimers(long nowMs) {
    this.nowMs = nowMs;
  }

  @Override
  public long nowMs() {
    return nowMs;
  }

  @Override
  public Runnable schedule(Runnable action, long delayMs) {
    Task task = new Task(nowMs + Math.max(0, delayMs), serial++, action);
    tasks.add(task);
    return () -> tasks.remove(task);
  }

  public void advance(long ms) {
    nowMs += ms;
  }

  /** Runs the first task that is due, and tells whether there was one. */
  boolean runNext() {
    boolean due = !tasks.isEmpty() && tasks.first().dueMs <= nowMs;
    if (due) {
      tasks.pollFirst().action.run();
    }
    return due;
  }
}
