package io.leveret.broker.util;

import java.util.concurrent.Executor;

/** The clock and the background threads, behind an interface so that a test can drive both. */
public interface Timers extends Executor {
  /** Returns the time in epoch ms. */
  long nowMs();

  /** Runs a task later, unless the broker has stopped by then. The result cancels it. */
  Runnable schedule(Runnable task, long delayMs);

  @Override
  default void execute(Runnable task) {
    schedule(task, 0);
  }
}
