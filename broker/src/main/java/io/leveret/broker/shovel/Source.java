package io.leveret.broker.shovel;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.leveret.broker.message.FieldTable;
import io.leveret.broker.session.Binding;
import io.leveret.broker.session.Connection;
import io.leveret.broker.session.Connector;
import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.QueueInfo;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.session.ReplyCode;
import io.leveret.broker.session.RetryPolicy;
import io.leveret.broker.session.Session;
import io.leveret.broker.session.Subscription;
import io.leveret.broker.session.SubscriptionListener;
import io.leveret.broker.session.SubscriptionSpec;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** The queue that a shovel reads, and the deliveries that it holds until they are confirmed. */
final class Source implements SubscriptionListener, AutoCloseable {
  private final ShovelSpec spec;
  private final Connection connection;
  private final Session session;
  private final String queue;
  private final Semaphore signal = new Semaphore(0);
  private List<Delivery> held = new ArrayList<>();
  private @Nullable Subscription subscription;
  private long remaining;
  private volatile boolean cancelled;

  Source(ShovelSpec spec, Connector here, long forwarded) {
    this.spec = spec;
    this.connection = spec.source.connect(here);
    try {
      this.session = connection.openSession();
      QueueInfo declared = declare(spec.source);
      this.queue = declared.name();
      this.remaining =
          spec.deleteAfter == ShovelSpec.QUEUE_LENGTH
              ? declared.messages()
              : spec.deleteAfter - forwarded;
    } catch (RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  /** Tells whether it has given all that the shovel was to move. */
  boolean isExhausted() {
    return remaining <= 0;
  }

  void checkOpen() {
    Side.checkOpen(connection);
    if (cancelled) {
      throw ReplyCode.NOT_FOUND.because("the queue '" + queue + "' was deleted");
    }
  }

  /** Returns what is held, or else takes a batch, for which it waits a while. */
  List<Delivery> batch(long waitMs) throws InterruptedException {
    checkOpen();
    if (held.isEmpty()) {
      take();
    }
    if (held.isEmpty() && signal.tryAcquire(waitMs, MILLISECONDS)) {
      take();
    }
    return held;
  }

  /** Acks those of the batch that have arrived, and returns how many they are. */
  int settle(BitSet arrived) {
    List<Delivery> kept = new ArrayList<>();
    for (int i = 0; i < held.size(); i++) {
      if (arrived.get(i)) {
        session.ack(held.get(i).tag(), false);
      } else {
        kept.add(held.get(i));
      }
    }
    held = kept;
    remaining -= arrived.cardinality();
    session.flush();
    return arrived.cardinality();
  }

  private void take() {
    if (subscription == null) {
      subscription =
          session.subscribe(
              new SubscriptionSpec(
                  queue,
                  SubscriptionSpec.Mode.PUSH,
                  false,
                  false,
                  (int) Math.min(spec.prefetch, remaining),
                  spec.consumerArguments,
                  RetryPolicy.NONE),
              this);
    }
    signal.drainPermits();
    // The other half of the prefetch comes in while this half waits for its confirms.
    long most = Math.min((spec.prefetch + 1) / 2, remaining);
    for (long bytes = 0; held.size() < most && bytes < Session.FULL_BATCH_BYTES; ) {
      Delivery next = subscription.poll();
      if (next == null) {
        return;
      }
      held.add(next);
      bytes += next.message().size();
    }
  }

  private QueueInfo declare(Side side) {
    if (side.queue() != null) {
      return side.ensure(session, side.queue());
    }
    QueueInfo own =
        Side.await(session.declareQueue(new QueueSpec("", false, true, false, FieldTable.EMPTY)));
    Side.await(
        session.bind(
            Binding.toQueue(
                requireNonNullElse(side.exchange(), ""),
                own.name(),
                requireNonNullElse(side.key(), ""))));
    return own;
  }

  @Override
  public void ready() {
    signal.release();
  }

  @Override
  public void cancelled() {
    cancelled = true;
    signal.release();
  }

  @Override
  public void close() {
    connection.close();
  }
}
