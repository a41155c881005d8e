package io.leveret.broker.util;

import static java.lang.System.Logger.Level.ERROR;

import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The real clock, with a small pool of threads: a few more than cores, as streams sync on them. */
public final class SystemTimers implements Timers, AutoCloseable {
  private static final System.Logger LOG = System.getLogger(SystemTimers.class.getName());

  private final OwnedThreads threads = new OwnedThreads("leveret-worker");
  private final ScheduledThreadPoolExecutor pool =
      new ScheduledThreadPoolExecutor(
          Math.min(8, Runtime.getRuntime().availableProcessors()) + 2,
          threads,
          new java.util.concurrent.ThreadPoolExecutor.DiscardPolicy());

  public SystemTimers() {
    pool.setRemoveOnCancelPolicy(true);
    pool.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    // A thread started on demand would inherit, and pin, the calling application's context.
    pool.prestartAllCoreThreads();
  }

  @Override
  public long nowMs() {
    return System.currentTimeMillis();
  }

  @Override
  public Runnable schedule(Runnable task, long delayMs) {
    Future<?> scheduled = pool.schedule(() -> runLogged(task), delayMs, TimeUnit.MILLISECONDS);
    return () -> scheduled.cancel(false);
  }

  private static void runLogged(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException | Error e) {
      LOG.log(ERROR, "A background task failed", e);
    }
  }

  /** Finishes the tasks that are due, and waits for the threads to end. */
  @Override
  public void close() {
    pool.shutdown();
    threads.join();
  }
}
