package io.leveret.broker.session;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A session's draw on one queue. It shares the session's rule of one thread at a time. */
public interface Subscription {
  long NO_STREAM = Long.MIN_VALUE;

  /**
   * Takes the next delivery. After null, the listener is called when it is worth polling again. It
   * never blocks.
   */
  @Nullable Delivery poll();

  /**
   * Tells, after a poll that gave null, whether the queue really has nothing for this subscription.
   * If false, messages are on their way, from disk for instance, and the listener will be called.
   */
  boolean isDrained();

  /** Returns the number of ready messages in the queue. */
  long backlog();

  /**
   * Completes once the queue has accepted it: at once, unless that is on another node. There it
   * fails with what {@link Session#subscribe} would have thrown.
   */
  default CompletableFuture<Void> started() {
    return completedFuture(null);
  }

  /**
   * Returns the offset from which it reads a stream, -1 if that is a time, or {@link #NO_STREAM}.
   */
  default long firstOffset() {
    return NO_STREAM;
  }

  /** Gives it the name that operators see. */
  default void describe(String tag) {}

  /** Gives back what was set aside, and takes nothing more until the next poll. */
  void pause();

  /** Gives back what was set aside, and ends. Polled deliveries stay with the session. */
  void cancel();
}
