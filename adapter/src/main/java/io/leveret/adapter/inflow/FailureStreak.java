package io.leveret.adapter.inflow;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;

/**
 * Pauses an MDB whose deliveries all fail, so that an outage does not use up every message's
 * attempts.
 */
final class FailureStreak {
  private static final Logger LOG = System.getLogger(FailureStreak.class.getName());

  private final MdbConfig config;
  private final String queue;
  private volatile int failures;
  private volatile long lastFailureNs;

  FailureStreak(MdbConfig config, String queue) {
    this.config = config;
    this.queue = queue;
  }

  void record(boolean succeeded) {
    if (config.pauseAfterFailures() > 0 && (!succeeded || failures > 0)) {
      count(succeeded);
    }
  }

  /** Returns how much of a pause is left. One more failure after a pause starts the next. */
  long pauseLeftNs() {
    return failures == 0 || failures < config.pauseAfterFailures()
        ? 0
        : TimeUnit.MILLISECONDS.toNanos(config.pauseMs()) - (System.nanoTime() - lastFailureNs);
  }

  private synchronized void count(boolean succeeded) {
    int limit = config.pauseAfterFailures();
    if (succeeded && failures == limit) {
      LOG.log(Level.INFO, "The MDB on ''{0}'' works again", queue);
    } else if (!succeeded && failures == limit - 1) {
      LOG.log(
          Level.WARNING,
          "The MDB on ''{0}'' failed {1} times in a row. Until it succeeds, it pauses for {2} ms after each try.",
          queue,
          limit,
          config.pauseMs());
    }
    lastFailureNs = System.nanoTime();
    failures = succeeded ? 0 : Math.min(limit, failures + 1);
  }
}
