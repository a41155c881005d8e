package io.leveret.broker.session;

import static io.leveret.broker.session.SubscriptionSpec.STREAM_OFFSET;

import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** How far a stream's reader has got, and which messages it is not done with. For one thread. */
public final class OpenOffsets {
  private final NavigableSet<Long> open = new TreeSet<>();
  private long next;

  /** Starts at an offset, or with -1 at one that is not known yet. */
  public OpenOffsets(long first) {
    this.next = first;
  }

  /** Returns a delivery's offset, or null if it is not from a stream. */
  public static @Nullable Long of(Delivery delivery) {
    return delivery.message().properties().headers().get(STREAM_OFFSET) instanceof Long offset
        ? offset
        : null;
  }

  /** Returns the offset after the last that was opened. */
  public long next() {
    return next;
  }

  /** Returns where to read on without missing a message. */
  public long resumeAt() {
    return open.isEmpty() ? next : open.first();
  }

  public void open(long offset) {
    open.add(offset);
    pass(offset);
  }

  /** Notes a message that needs no settling. */
  public void pass(long offset) {
    next = Math.max(next, offset + 1);
  }

  public void close(long offset) {
    open.remove(offset);
  }

  public boolean isOpen(long offset) {
    return open.contains(offset);
  }
}
