package io.leveret.broker.cluster.relay.uplink;

import static java.util.Objects.requireNonNull;

import io.leveret.broker.session.SubscriptionSpec;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Where a stream's reader goes on under the next leader. Thread-safe. */
final class StreamPlace {
  private static final String OFFSET = "x-stream-offset";

  /** The offsets that have been delivered and not acked, for a reader that retries them. */
  private final @Nullable NavigableSet<Long> unacked;

  private long next;

  /**
   * Starts at an offset, or with -1 at the time that the reader asked for.
   *
   * @param retries whether a failed delivery comes again, as it does in JMS and not in AMQP
   */
  StreamPlace(long firstOffset, boolean retries) {
    this.next = firstOffset;
    this.unacked = retries ? new TreeSet<>() : null;
  }

  synchronized void polled(RelayDelivery delivery) {
    if (delivery.message().properties().headers().get(OFFSET) instanceof Long offset) {
      next = Math.max(next, offset + 1);
      if (unacked != null && delivery.receipt.leaderTag != 0) {
        unacked.add(offset);
        delivery.receipt.offset = offset;
        delivery.receipt.reader = this;
      }
    }
  }

  synchronized void acked(long offset) {
    requireNonNull(unacked).remove(offset);
  }

  synchronized SubscriptionSpec resume(SubscriptionSpec spec) {
    long from = unacked == null || unacked.isEmpty() ? next : unacked.first();
    if (unacked != null) {
      unacked.clear();
      next = from;
    }
    return from < 0 ? spec : spec.withArgument(OFFSET, from);
  }
}
