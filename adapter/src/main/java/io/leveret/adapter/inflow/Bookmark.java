package io.leveret.adapter.inflow;

import io.leveret.broker.message.Message;
import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.OpenOffsets;
import io.leveret.jms.link.Source;

/**
 * An MDB's place in a stream, which outlasts its connection. The next one starts at the oldest
 * message that the MDB is not done with. Thread-safe.
 */
final class Bookmark {
  private OpenOffsets offsets = new OpenOffsets(-1);
  private long seenBelow;

  /** Returns where a new connection reads. */
  synchronized Source resume(Source source) {
    seenBelow = Math.max(seenBelow, offsets.next());
    offsets = new OpenOffsets(offsets.resumeAt());
    return offsets.next() < 0 ? source : source.from(offsets.next());
  }

  /** Notes where the first connection began, which for {@code next} only the broker knows. */
  synchronized void beganAt(long offset) {
    offsets = offsets.next() < 0 ? new OpenOffsets(offset) : offsets;
  }

  /** Notes a delivery, and returns it as the MDB should see it. */
  synchronized Delivery opened(Delivery delivery) {
    Long offset = OpenOffsets.of(delivery);
    if (offset == null) {
      return delivery;
    }
    offsets.open(offset);
    return offset < seenBelow ? new Repeat(delivery) : delivery;
  }

  synchronized void closed(Delivery delivery) {
    Long offset = OpenOffsets.of(delivery);
    if (offset != null) {
      offsets.close(offset);
    }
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
