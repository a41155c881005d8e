package io.leveret.broker.transfer;

import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.leveret.broker.session.RetryPolicy;
import io.leveret.broker.util.OwnedThreads;
import io.leveret.broker.util.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Runs a job until it is done or stopped. A run of failures is logged once. Thread-safe. */
public final class Worker {
  private static final System.Logger LOG = System.getLogger(Worker.class.getName());
  private static final Duration DRAIN = Duration.ofSeconds(10);
  private static final int MAX_CAUSES = 3;

  /** The work. */
  public interface Job {
    /** Makes one attempt, which returns only when the work is done or told to stop. */
    void run() throws Exception;

    /** Gives up what the attempts have kept, after the last. */
    default void end() {}
  }

  /** Where a worker is. */
  public enum State {
    STARTING,
    RUNNING,
    /** Connected, but the receiving side takes nothing now. */
    BLOCKED,
    RETRYING,
    ENDED
  }

  /** A state, with its cause if it is a bad one, and when it began. */
  public record Status(State state, @Nullable String reason, Instant since) {}

  private final String title;
  private final RetryPolicy retry;
  private final Thread thread;
  private final CountDownLatch stop = new CountDownLatch(1);
  private final AtomicLong forwarded = new AtomicLong();
  private volatile Status status = new Status(State.STARTING, null, Instant.now());
  private volatile long drainDeadlineNs;
  private int failures;

  /** Makes one that the log calls by a title, such as {@code The bridge 'orders'}. */
  public Worker(String threadName, String title, RetryPolicy retry, Job job) {
    this.title = Text.printable(title);
    this.retry = retry;
    this.thread = new OwnedThreads(threadName).newThread(() -> persist(job));
  }

  public void start() {
    thread.start();
  }

  public Status status() {
    return status;
  }

  /** Returns the messages that have crossed since it was made. */
  public long forwarded() {
    return forwarded.get();
  }

  public boolean isStopping() {
    return stop.getCount() == 0;
  }

  /** Hears from the job that all is well, and how many more messages have crossed. */
  public void progress(int messages) {
    forwarded.addAndGet(messages);
    if (failures > 0) {
      LOG.log(INFO, title + " works again");
      failures = 0;
    }
    enter(State.RUNNING, null);
  }

  /** Hears from the job that it has to wait. */
  public void blocked(String reason) {
    enter(State.BLOCKED, reason);
  }

  /** Waits, and returns false if a stop cuts that short. */
  public boolean rest(long ms) throws InterruptedException {
    return !stop.await(ms, MILLISECONDS);
  }

  /** Asks the job to finish what it has in hand. */
  public synchronized void beginStop() {
    if (!isStopping()) {
      drainDeadlineNs = System.nanoTime() + DRAIN.toNanos();
      stop.countDown();
    }
  }

  /** Gives it a while to do so, and then interrupts it. */
  public void stop() {
    beginStop();
    try {
      thread.join(Math.max(1, (drainDeadlineNs - System.nanoTime()) / 1_000_000));
      thread.interrupt();
      thread.join(DRAIN.toMillis() / 2);
    } catch (InterruptedException e) {
      thread.interrupt();
      Thread.currentThread().interrupt();
    }
    if (thread.isAlive()) {
      LOG.log(WARNING, title + " has not stopped yet, as its far side does not answer");
    }
  }

  private void persist(Job job) {
    try {
      while (!attempt(job)
          && !retry.isExhaustedBy(failures)
          && rest(retry.delayMsAfter(failures))) {
        LOG.log(DEBUG, () -> title + " tries again");
      }
    } catch (InterruptedException stopped) {
      // Only a stop interrupts this thread.
    } finally {
      job.end();
      enter(State.ENDED, status.reason());
    }
  }

  private boolean attempt(Job job) {
    try {
      job.run();
      return true;
    } catch (Exception | LinkageError e) {
      String reason = describe(e);
      LOG.log(DEBUG, title + " failed", e);
      if (++failures == 1 && !isStopping()) {
        LOG.log(
            WARNING,
            title
                + (retry.isExhaustedBy(1) ? " has failed: " : " is held up, and keeps trying: ")
                + reason);
      }
      enter(State.RETRYING, reason);
      return false;
    }
  }

  private void enter(State state, @Nullable String reason) {
    Status old = status;
    if (old.state() != state || !Objects.equals(old.reason(), reason)) {
      status = new Status(state, reason, old.state() == state ? old.since() : Instant.now());
    }
  }

  /** Providers often keep the telling words in a cause. */
  private static String describe(Throwable failure) {
    StringBuilder text = new StringBuilder();
    Throwable cause = failure;
    for (int depth = 0; cause != null && depth <= MAX_CAUSES; depth++, cause = cause.getCause()) {
      String words =
          Objects.requireNonNullElse(
              cause.getMessage(), cause.getCause() == null ? cause.toString() : "");
      if (text.indexOf(words) < 0) {
        text.append(text.isEmpty() ? "" : ": ").append(words);
      }
    }
    return Text.printable(text.toString());
  }
}
