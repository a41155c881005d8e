package io.leveret.broker.transfer;

import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.leveret.broker.session.RetryPolicy;
import io.leveret.broker.util.OwnedThreads;
import io.leveret.broker.util.Text;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Runs a job until it is done or stopped. A run of failures is logged once. Thread-safe. */
public final class Worker {
  private static final System.Logger LOG = System.getLogger(Worker.class.getName());
  private static final long DRAIN_MS = 2_000;
  private static final long COMMIT_MS = 8_000;
  private static final long CUT_MS = 3_000;
  private static final int MAX_CAUSES = 3;

  /** A login or a password in a URL, which a provider may quote in its errors. */
  private static final Pattern SECRET =
      Pattern.compile("(?i)(?<=://)\\S*(?=@)|(?<=password=)[^\\s&;]+");

  /** The work. */
  public interface Job {
    /** Makes one attempt, which returns only when the work is done or told to stop. */
    void run() throws Exception;

    /** Gives up what the attempts have kept, after the last. */
    default void end() {}

    /** Tells whether it is in a step that a stop should wait longer for. Any thread may ask. */
    default boolean isCommitting() {
      return false;
    }

    /** Ends, from another thread, the waits that an interrupt does not. It must not block. */
    default void abort() {}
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
  private final Thread stopper;
  private final CountDownLatch stop = new CountDownLatch(1);
  private final AtomicLong forwarded = new AtomicLong();
  private volatile Status status = new Status(State.STARTING, null, Instant.now());
  private int failures;

  /** Makes one that the log calls by a title, such as {@code The bridge 'orders'}. */
  public Worker(String threadName, String title, RetryPolicy retry, Job job) {
    this.title = Text.printable(title);
    this.retry = retry;
    OwnedThreads threads = new OwnedThreads(threadName);
    this.thread = threads.newThread(() -> persist(job));
    this.stopper = threads.newThread(() -> seeOut(job));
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

  /** Gives the job a moment to finish what it has in hand, and then cuts it off. */
  public synchronized void beginStop() {
    if (!isStopping()) {
      stop.countDown();
      stopper.start();
    }
  }

  /** Does so, and waits. */
  public void stop() {
    beginStop();
    try {
      stopper.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void seeOut(Job job) {
    if (endsWithin(DRAIN_MS) || (job.isCommitting() && endsWithin(COMMIT_MS))) {
      return;
    }
    job.abort();
    thread.interrupt();
    if (!endsWithin(CUT_MS)) {
      LOG.log(WARNING, title + " has not stopped yet, as its far side does not answer");
    }
  }

  private boolean endsWithin(long ms) {
    try {
      thread.join(ms);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return !thread.isAlive();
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
      end(job);
    }
  }

  private void end(Job job) {
    try {
      job.end();
    } catch (RuntimeException e) {
      // A deposed leader's store takes no more changes, and the next leader tidies up.
      LOG.log(DEBUG, title + " did not end cleanly", e);
    }
    enter(State.ENDED, status.reason());
  }

  private boolean attempt(Job job) {
    try {
      job.run();
      return true;
    } catch (Exception | Error e) {
      // An Error too, since the heap is shared with applications that may fill it for a moment.
      String told = describe(e);
      String reason = SECRET.matcher(told).replaceAll("***");
      if (reason.equals(told)) {
        LOG.log(DEBUG, title + " failed", e);
      }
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
