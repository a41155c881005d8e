package io.leveret.broker.engine.queue;

import io.leveret.broker.engine.flow.LargeReads;
import io.leveret.broker.message.Message;
import io.leveret.broker.session.Delivery;

/**
 * One delivery of an entry. It keeps what the client sees, since the entry may change or page out.
 */
final class Handout implements Delivery {
  private static final String COUNT_HEADER = "x-delivery-count";

  final Entry entry;
  long tag;
  private final Message message;
  private final int failedAttempts;
  private final boolean redelivered;
  private final boolean showsCount;

  Handout(Entry entry, boolean showsCount) {
    this.entry = entry;
    this.message = entry.message();
    this.failedAttempts = entry.failedAttempts;
    this.redelivered = entry.redelivered;
    this.showsCount = showsCount && failedAttempts > 0;
  }

  /** Returns what counts as in transit until the consumer polls it. */
  long largeBytes() {
    return LargeReads.isLarge(message.size()) ? message.size() : 0;
  }

  @Override
  public long tag() {
    return tag;
  }

  @Override
  public Message message() {
    return showsCount
        ? message.withHeaders(
            message.properties().headers().with(COUNT_HEADER, (long) failedAttempts))
        : message;
  }

  @Override
  public int failedAttempts() {
    return failedAttempts;
  }

  @Override
  public boolean redelivered() {
    return redelivered;
  }

  @Override
  public long enqueuedAtMs() {
    return entry.enqueuedAtMs;
  }

  @Override
  public long place() {
    return Cursor.placeOf(entry);
  }

  @Override
  public void explainFailure(String cause) {
    entry.failure = Delivery.abridged(cause);
  }
}
