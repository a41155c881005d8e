package io.leveret.broker.engine.stream;

import static io.leveret.broker.session.ReplyCode.NOT_IMPLEMENTED;
import static io.leveret.broker.session.ReplyCode.PRECONDITION_FAILED;
import static java.lang.System.Logger.Level.WARNING;

import io.leveret.broker.engine.queue.Arguments;
import io.leveret.broker.engine.queue.Ledger;
import io.leveret.broker.engine.queue.MessageQueue;
import io.leveret.broker.engine.queue.QueueConfig;
import io.leveret.broker.engine.queue.QueueHost;
import io.leveret.broker.engine.queue.Resources;
import io.leveret.broker.engine.stats.Count;
import io.leveret.broker.engine.stats.QueueStats;
import io.leveret.broker.engine.stats.Tally;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.session.QueueInfo;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.session.Subscription;
import io.leveret.broker.session.SubscriptionListener;
import io.leveret.broker.session.SubscriptionSpec;
import io.leveret.broker.store.Changes;
import io.leveret.broker.store.StreamStep;
import io.leveret.broker.store.disk.Disk;
import io.leveret.broker.store.stream.Checkpoint;
import io.leveret.broker.store.stream.StreamLog;
import io.leveret.broker.store.stream.StreamStart;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A queue whose consumers read a log, each for itself, and remove nothing. Thread-safe. */
public final class StreamQueue extends MessageQueue {
  private static final System.Logger LOG = System.getLogger(StreamQueue.class.getName());

  final StreamLog log;
  volatile StreamConfig retention;
  final Resources resources;
  final Set<StreamReader> readers = ConcurrentHashMap.newKeySet();
  private final LongSupplier queueIds;
  private final Tally formerReaders = new Tally();
  private volatile @Nullable Archiver archiver;
  private long recoveredStart;
  private Checkpoint recovered = Checkpoint.EMPTY;

  /**
   * Makes an empty stream.
   *
   * @param queueIds gives the ids of its consumers' own queues
   */
  public StreamQueue(
      long id,
      QueueSpec spec,
      String description,
      Resources resources,
      QueueHost host,
      LongSupplier queueIds) {
    super(id, spec, description, QueueConfig.forStream(spec, description), resources, host);
    this.resources = resources;
    this.queueIds = queueIds;
    this.retention = StreamConfig.of(new Arguments(spec.arguments(), description));
    this.log = new StreamLog(resources.journal().disk(), id, retention.segmentBytes());
  }

  /** Gives each recovered stream its files, and deletes the files of streams that are gone. */
  public static void recoverFiles(Map<Long, MessageQueue> queues, Disk disk) throws IOException {
    Map<Long, List<Long>> files = new TreeMap<>(StreamLog.discover(disk));
    for (MessageQueue queue : queues.values()) {
      if (queue instanceof StreamQueue stream) {
        stream.log.recover(
            stream.recoveredStart,
            stream.recovered,
            Objects.requireNonNullElse(files.remove(stream.id()), List.of()));
      }
    }
    for (Map.Entry<Long, List<Long>> orphan : files.entrySet()) {
      StreamLog.deleteFiles(disk, orphan.getKey(), orphan.getValue());
    }
  }

  @Override
  public void restore(String key, byte[] state) {
    if (key.equals(Checkpoint.KEY)) {
      recovered = Checkpoint.decode(state);
    } else if (key.equals(StreamStart.KEY)) {
      recoveredStart = StreamStart.decode(state);
    } else {
      super.restore(key, state);
    }
  }

  @Override
  public void start() {
    archiver =
        new Archiver(
            this,
            recoveredStart,
            recovered,
            (listener, ledger) ->
                super.subscribe(
                    SubscriptionSpec.of(spec().name(), SubscriptionSpec.Mode.PUSH),
                    listener,
                    ledger));
    archiver.trim();
    super.start();
  }

  @Override
  public synchronized QueueInfo info() {
    return new QueueInfo(spec(), endOffset() - log.firstOffset(), readers.size());
  }

  /** Its own deliveries go to the log, so those of its readers are the ones that count. */
  @Override
  public synchronized QueueStats stats() {
    Tally tally = formerReaders.copy();
    readers.forEach(reader -> tally.add(reader.tally()));
    tally.add(Count.PUBLISH, super.stats().tally().get(Count.PUBLISH) - tally.get(Count.PUBLISH));
    return new QueueStats(info().messages(), 0, 0, 0, readers.size(), tally);
  }

  @Override
  protected synchronized void reconfigure(FieldTable arguments) {
    retention = StreamConfig.of(new Arguments(arguments, description()));
    Archiver running = archiver;
    if (running != null) {
      resources.timers().execute(running::trim);
    }
  }

  /** Fails unless a stream could take these limits. */
  public static void checkRetention(Arguments arguments) {
    StreamConfig.of(arguments);
  }

  /** Forgets a reader but for its counts, and tells whether it was here. */
  synchronized boolean retire(StreamReader reader) {
    boolean removed = readers.remove(reader);
    if (removed) {
      formerReaders.add(reader.tally());
    }
    return removed;
  }

  @Override
  public Subscription subscribe(
      SubscriptionSpec subscription, SubscriptionListener listener, Ledger ledger) {
    if (subscription.mode() == SubscriptionSpec.Mode.GET) {
      throw NOT_IMPLEMENTED.because("basic.get not supported by stream queues " + description());
    } else if (subscription.mode() == SubscriptionSpec.Mode.PUSH && subscription.prefetch() == 0) {
      throw PRECONDITION_FAILED.because(
          "consumer prefetch count is not set for stream " + description());
    } else if (subscription.mode() == SubscriptionSpec.Mode.PUSH && subscription.noAck()) {
      throw NOT_IMPLEMENTED.because(
          "automatic acknowledgement not supported by stream " + description());
    }
    StreamReader reader =
        new StreamReader(this, queueIds.getAsLong(), subscription, listener, ledger);
    readers.add(reader);
    if (isDeleted()) {
      reader.end();
    }
    reader.fetch();
    return reader;
  }

  @Override
  public synchronized long purge() {
    throw NOT_IMPLEMENTED.because("queue.purge not supported by stream queues " + description());
  }

  @Override
  public synchronized long delete(boolean ifUnused, boolean ifEmpty, Changes changes) {
    QueueInfo info = info();
    checkDeletable(info, ifUnused, ifEmpty);
    super.delete(
        false,
        false,
        changes.undefine(Checkpoint.nameFor(id())).undefine(StreamStart.nameFor(id())));
    resources.timers().execute(() -> readers.forEach(StreamReader::end));
    return info.messages();
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // If the store has stopped, the next start does it.
  public void deletionSynced() {
    resources
        .journal()
        .announce(new StreamStep.Delete(id()))
        .thenRunAsync(
            () -> {
              try {
                log.delete();
              } catch (IOException e) {
                LOG.log(WARNING, "A deleted stream's files stay until the next start", e);
              }
            },
            resources.timers());
  }

  /** No vhost lists its consumers' own queues, so it passes this call on to them, and the next. */
  @Override
  @SuppressWarnings("UnsynchronizedOverridesSynchronized") // One queue's lock at a time.
  public boolean pageOut(long keepBytes) {
    boolean found = super.pageOut(keepBytes);
    for (StreamReader reader : readers) {
      found |= reader.buffer().pageOut(keepBytes);
    }
    return found;
  }

  @Override
  public void resume() {
    super.resume();
    readers.forEach(reader -> reader.buffer().resume());
  }

  /** Returns the offset that the next message to be published will get. */
  long endOffset() {
    return recovered.nextOffset() + enqueued();
  }

  Changes checkpoint(Checkpoint end) {
    return isDeleted()
        ? new Changes()
        : new Changes()
            .define(Checkpoint.nameFor(id()), end.encode())
            .add(new StreamStep.Append(id(), log.segmentBytes(), List.of()));
  }
}
