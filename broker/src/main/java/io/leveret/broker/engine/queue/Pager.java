package io.leveret.broker.engine.queue;

import io.leveret.broker.engine.flow.MemoryBudget;
import io.leveret.broker.store.Changes;
import io.leveret.broker.store.StoredMessage;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One queue's dealings with the journal and the memory budget. They gather while the queue is
 * locked, and go out together before it is unlocked, so the journal sees them in the queue's order.
 */
final class Pager {
  final MemoryBudget memory;
  private final MessageQueue queue;
  private final Resources resources;
  private @Nullable Changes changes;
  private long bytes;

  Pager(MessageQueue queue, Resources resources) {
    this.queue = queue;
    this.resources = resources;
    this.memory = resources.memory();
  }

  Changes changes() {
    if (changes == null) {
      changes = new Changes();
    }
    return changes;
  }

  /** Tells whether messages can leave memory: not once the store has stopped. */
  boolean canWrite() {
    return !resources.journal().isStopped();
  }

  /** Leaves an entry's message to the journal, and writes it there first if it has to. */
  void shed(Entry entry) {
    if (!entry.stored) {
      entry.stored = true;
      changes()
          .append(entry.message(), entry.enqueuedAtMs, false)
          .addTo(entry.lane.list, entry.key, entry.failedAttempts, entry.redelivered);
    }
    bytes -= entry.dropMessage();
  }

  /** Gives back the memory of an entry that nothing refers to any more. */
  void free(Entry entry) {
    bytes -= Entry.BYTES + entry.dropMessage();
  }

  /** Ends an entry that is in no lane's ready messages, in the journal too. */
  void discard(Entry entry) {
    if (entry.stored) {
      changes().remove(entry.lane.list, entry.key);
    }
    entry.lane.forget(entry);
    free(entry);
  }

  void charge(long more) {
    bytes += more;
  }

  Entry revive(Lane lane, StoredMessage stored) {
    Entry entry = new Entry(queue, lane, stored.message(), stored.message().body().length);
    entry.key = stored.key();
    entry.enqueuedAtMs = stored.enqueuedAtMs();
    entry.expiresAtMs = queue.config().expiresAtMs(stored.message(), stored.enqueuedAtMs());
    entry.failedAttempts = stored.failedAttempts();
    entry.redelivered = stored.redelivered();
    entry.durable = stored.durable();
    entry.stored = true;
    bytes += entry.weight();
    return entry;
  }

  /**
   * Reads up to a share of memory, and hands it over later under the queue's lock.
   *
   * @param large whether a body there may be large
   */
  void read(
      long list, long firstKey, long lastKey, boolean large, Consumer<List<StoredMessage>> then) {
    flush();
    if (large) {
      resources.largeReads().inTurn(done -> read(list, firstKey, lastKey, then, done));
    } else {
      read(list, firstKey, lastKey, then, () -> {});
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The journal reports its own failure.
  private void read(
      long list, long firstKey, long lastKey, Consumer<List<StoredMessage>> then, Runnable done) {
    long half = memory.share() / 2;
    resources
        .journal()
        .read(list, firstKey, lastKey, (int) (half / (2 * Entry.BYTES)), half)
        .whenComplete(
            (read, failure) ->
                resources
                    .timers()
                    .execute(
                        () -> accept(failure == null ? () -> then.accept(read) : () -> {}, done)));
  }

  private void accept(Runnable underLock, Runnable done) {
    try {
      queue.update(underLock);
    } finally {
      done.run();
    }
  }

  /** Reads for someone who only looks. */
  CompletableFuture<List<StoredMessage>> preview(long list, long firstKey, int count) {
    return resources.journal().read(list, firstKey, KeyRanges.NONE, count, memory.share());
  }

  /** Forgets the gathered changes, which deleting the queue makes needless. */
  void dropChanges() {
    changes = null;
  }

  /** Tells whether messages are about to be written. */
  boolean isPagingOut() {
    return changes != null && changes.messageBytes() > 0;
  }

  void flush() {
    if (changes != null) {
      resources.journal().write(changes);
      changes = null;
    }
    memory.add(bytes);
    bytes = 0;
  }
}
