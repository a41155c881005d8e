package io.leveret.broker.cluster.relay.uplink;

import static io.leveret.broker.session.SubscriptionSpec.STREAM_OFFSET;

import io.leveret.broker.amqp.wire.JmsFields;
import io.leveret.broker.session.OpenOffsets;
import io.leveret.broker.session.RetryPolicy;
import io.leveret.broker.session.SubscriptionSpec;
import org.jspecify.annotations.Nullable;

/**
 * Where a stream's reader goes on under the next leader. One that retries must go back to its
 * oldest open message, and then be spared those after it that it is done with. Thread-safe.
 */
final class StreamPlace {
  private final boolean retries;
  private final @Nullable RetryPolicy policy;
  private final OpenOffsets offsets;

  /** Starts at an offset, or with -1 at the time that the reader asked for. */
  StreamPlace(long firstOffset, SubscriptionSpec spec) {
    this.offsets = new OpenOffsets(firstOffset);
    // A failed delivery comes again in JMS, and not in AMQP.
    this.retries = spec.mode() == SubscriptionSpec.Mode.PULL && !spec.noAck();
    this.policy = spec.retry();
  }

  /** Notes a delivery, and tells whether its reader should see it. */
  synchronized boolean admits(RelayDelivery delivery) {
    Long offset = OpenOffsets.of(delivery);
    if (offset == null) {
      return true;
    }
    if (offsets.isOpen(offset)) {
      delivery.redelivered = true;
    } else if (retries && offset < offsets.next()) {
      return false;
    }
    offsets.pass(offset);
    if (retries) {
      offsets.open(offset);
      boolean last = policy != null && policy.endsWith(delivery);
      delivery.receipt.whenSettled =
          outcome -> {
            if (outcome != JmsFields.Settlement.RELEASE
                && (outcome != JmsFields.Settlement.REQUEUE || last)) {
              close(offset);
            }
          };
    }
    return true;
  }

  private synchronized void close(long offset) {
    offsets.close(offset);
  }

  synchronized SubscriptionSpec resume(SubscriptionSpec spec) {
    long from = offsets.resumeAt();
    return from < 0 ? spec : spec.withArgument(STREAM_OFFSET, from);
  }
}
