package io.leveret.broker.engine.stream;

import static java.lang.System.Logger.Level.ERROR;

import io.leveret.broker.engine.flow.Pageable;
import io.leveret.broker.engine.queue.Batch;
import io.leveret.broker.engine.queue.Departure;
import io.leveret.broker.engine.queue.Ledger;
import io.leveret.broker.engine.queue.MessageQueue;
import io.leveret.broker.engine.queue.QueueHost;
import io.leveret.broker.engine.stats.Tally;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.Message;
import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.session.Subscription;
import io.leveret.broker.session.SubscriptionListener;
import io.leveret.broker.session.SubscriptionSpec;
import io.leveret.broker.store.Changes;
import io.leveret.broker.store.stream.StreamLog;
import io.leveret.broker.store.stream.StreamMessage;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One consumer's way through a stream. It keeps a small queue of its own topped up from the log, so
 * prefetch, retries and the rest work as on any queue.
 */
final class StreamReader implements Subscription, QueueHost {
  private static final System.Logger LOG = System.getLogger(StreamReader.class.getName());
  private static final long MAX_READ_BYTES = 512 << 10;

  private final StreamQueue stream;
  private final StreamSelection selection;
  private final SubscriptionListener listener;
  private final MessageQueue[] own;
  private final Subscription subscription;
  private final AtomicBoolean fetching = new AtomicBoolean();

  /** Messages put into its own queue and not polled yet. */
  private final AtomicInteger buffered = new AtomicInteger();

  /** Fetching stops while more than this many are buffered. */
  private volatile int lowWater;

  private volatile long nextOffset;
  private volatile boolean awaitsDrain;
  private volatile boolean beforeLarge;
  private StreamLog.@Nullable Position position;

  @SuppressWarnings("NullAway") // The queue only keeps its reference to its host.
  StreamReader(
      StreamQueue stream,
      long queueId,
      SubscriptionSpec spec,
      SubscriptionListener listener,
      Ledger ledger) {
    boolean browses = spec.mode() == SubscriptionSpec.Mode.BROWSE;
    this.stream = stream;
    this.listener = listener;
    this.selection =
        StreamSelection.of(
            spec.arguments(),
            stream.description(),
            browses ? "first" : "next",
            stream.endOffset(),
            stream.resources.timers().nowMs());
    this.nextOffset = selection.offset();
    QueueSpec queue = new QueueSpec(stream.spec().name(), false, false, true, FieldTable.EMPTY);
    this.own =
        new MessageQueue[] {
          new MessageQueue(
              queueId, queue, stream.description(), stream.config(), stream.resources, this)
        };
    SubscriptionSpec.Mode mode = browses ? SubscriptionSpec.Mode.PULL : spec.mode();
    this.subscription =
        own[0].subscribe(
            new SubscriptionSpec(
                spec.queue(),
                mode,
                browses || spec.noAck(),
                false,
                spec.prefetch(),
                FieldTable.EMPTY,
                spec.retry()),
            listener,
            ledger);
  }

  @Override
  public @Nullable Delivery poll() {
    Delivery delivery = subscription.poll();
    if (delivery != null && !delivery.redelivered() && buffered.decrementAndGet() <= lowWater) {
      fetch();
    }
    return delivery;
  }

  @Override
  public boolean isDrained() {
    awaitsDrain = true;
    return (own[0].isDeleted()
            || nextOffset >= stream.endOffset()
            || stream.resources.journal().isStopped())
        && subscription.isDrained();
  }

  @Override
  public long backlog() {
    return Math.max(0, stream.endOffset() - nextOffset) + subscription.backlog();
  }

  @Override
  public void describe(String tag) {
    subscription.describe(tag);
  }

  @Override
  public long firstOffset() {
    return selection.timeMs() == 0 ? selection.offset() : -1;
  }

  /** Takes no lock, as the stream's is held. */
  Tally tally() {
    return own[0].tally();
  }

  @Override
  public void pause() {
    subscription.pause();
  }

  @Override
  public void cancel() {
    subscription.cancel();
  }

  @Override
  public int forward(MessageQueue queue, List<Departure> departures) {
    return stream.host().forward(queue, departures);
  }

  @Override
  public void deleteUnused(MessageQueue queue) {
    end();
  }

  Pageable buffer() {
    return own[0];
  }

  void end() {
    if (stream.retire(this)) {
      Changes changes = new Changes();
      own[0].delete(false, false, changes);
      stream.resources.journal().write(changes);
    }
  }

  /** Starts a read, if there is something to read and room for it. */
  void fetch() {
    if (!fetching.get()
        && nextOffset < stream.log.nextOffset()
        && buffered.get() <= lowWater
        && !own[0].isDeleted()
        && !stream.isDeleted()
        && fetching.compareAndSet(false, true)) {
      if (beforeLarge) {
        stream.resources.largeReads().inTurn(this::readLarge);
      } else {
        stream.resources.timers().execute(this::read);
      }
    }
  }

  private void readLarge(Runnable done) {
    try {
      read();
    } finally {
      done.run();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Nothing here is stored.
  private void read() {
    try {
      StreamLog.Position from =
          position != null ? position : stream.log.seek(selection.offset(), selection.timeMs());
      StreamLog.Read read =
          stream.log.read(
              from, Math.min(MAX_READ_BYTES, stream.resources.memory().share() / 4), beforeLarge);
      beforeLarge = read.beforeLarge();
      Batch batch = new Batch(stream.resources);
      for (StreamMessage stored : read.messages()) {
        if (selection.takes(stored)) {
          Message message = stored.message();
          batch.publish(
              message.withHeaders(
                  message
                      .properties()
                      .headers()
                      .with(SubscriptionSpec.STREAM_OFFSET, stored.offset())),
              own,
              0);
        }
      }
      lowWater = batch.publishCount() / 2;
      buffered.addAndGet(batch.publishCount());
      batch.apply(false);
      position = read.next();
      nextOffset = read.next().offset();
    } catch (IOException | OutOfMemoryError e) { // Or it would wait for ever.
      LOG.log(ERROR, "A stream's consumer is cancelled. " + e.getMessage());
      end();
    }
    fetching.set(false);
    if (awaitsDrain) {
      awaitsDrain = false;
      listener.ready();
    }
    fetch();
  }
}
