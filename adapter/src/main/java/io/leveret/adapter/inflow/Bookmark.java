package io.leveret.adapter.inflow;

import io.leveret.broker.message.Message;
import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.SubscriptionSpec;
import io.leveret.jms.link.Source;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * An MDB's place in a stream, which outlasts its connection. The next one starts at the oldest
 * message that the MDB is not done with. Thread-safe.
 */
final class Bookmark {
  private final NavigableSet<Long> open = new TreeSet<>();
  private long next = -1;
  private long seenBelow;

  /** Returns where a new connection reads. */
  synchronized Source resume(Source source) {
    seenBelow = Math.max(seenBelow, next);
    next = open.isEmpty() ? next : open.first();
    open.clear();
    return next < 0 ? source : source.from(next);
  }

  /** Notes where the first connection began, which for {@code next} only the broker knows. */
  synchronized void beganAt(long offset) {
    next = next < 0 ? offset : next;
  }

  /** Notes a delivery, and returns it as the MDB should see it. */
  synchronized Delivery opened(Delivery delivery) {
    if (!(offsetOf(delivery) instanceof Long offset)) {
      return delivery;
    }
    open.add(offset);
    next = Math.max(next, offset + 1);
    return offset < seenBelow ? new Repeat(delivery) : delivery;
  }

  synchronized void closed(Delivery delivery) {
    if (offsetOf(delivery) instanceof Long offset) {
      open.remove(offset);
    }
  }

  private static @Nullable Object offsetOf(Delivery delivery) {
    return delivery.message().properties().headers().get(SubscriptionSpec.STREAM_OFFSET);
  }

  private record Repeat(Delivery original) implements Delivery {
    @Override
    public long tag() {
      return original.tag();
    }

    @Override
    public Message message() {
      return original.message();
    }

    @Override
    public int failedAttempts() {
      return original.failedAttempts();
    }

    @Override
    public boolean redelivered() {
      return true;
    }

    @Override
    public long enqueuedAtMs() {
      return original.enqueuedAtMs();
    }

    @Override
    public void explainFailure(String cause) {
      original.explainFailure(cause);
    }
  }
}
