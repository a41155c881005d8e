package io.leveret.broker.amqp;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The heap for large bodies that are still arriving, which all connections share. Such a body can
 * be neither paged nor held back, so it needs its room before its first byte is read. Thread-safe.
 */
final class BodyRoom {
  /** Room for one body, which is its holder's once {@code granted} is complete. */
  record Claim(long bytes, CompletableFuture<Void> granted) {}

  private final long budget;
  private final Deque<Claim> waiting = new ArrayDeque<>();
  private final AtomicLong unread = new AtomicLong();
  private long taken;

  BodyRoom(long budget) {
    this.budget = budget;
  }

  /** Joins the line for a quarter of the budget. A body that is larger gets in alone. */
  Claim await(long bytes) {
    Claim claim = new Claim(bytes, new CompletableFuture<>());
    synchronized (this) {
      waiting.add(claim);
    }
    grant();
    return claim;
  }

  /** Takes room at once, for a client that cannot wait; null if even three quarters are too few. */
  synchronized @Nullable Claim seize(long bytes) {
    if (taken + bytes > budget / 4 * 3) {
      return null;
    }
    taken += bytes;
    return new Claim(bytes, completedFuture(null));
  }

  /** Gives back the room, or the place in the line. */
  void release(Claim claim) {
    synchronized (this) {
      taken -= waiting.remove(claim) ? 0 : claim.bytes;
    }
    grant();
  }

  /** Notes bytes that begin, or if negative cease, to wait for a client that does not read. */
  void countUnread(long bytes) {
    if (bytes != 0) {
      unread.addAndGet(bytes);
    }
  }

  /** Tells whether bodies on their way in and out have used up the budget by themselves. */
  synchronized boolean isOverfull() {
    return taken + unread.get() > budget;
  }

  synchronized boolean isWanted() {
    return !waiting.isEmpty() || isOverfull();
  }

  private void grant() {
    List<Claim> granted = new ArrayList<>();
    synchronized (this) {
      while (!waiting.isEmpty() && (taken == 0 || taken + waiting.element().bytes <= budget / 4)) {
        taken += waiting.element().bytes;
        granted.add(waiting.remove());
      }
    }
    granted.forEach(claim -> claim.granted.complete(null));
  }
}
