package io.leveret.broker.cluster.raft;

import static java.util.Objects.requireNonNull;

import io.leveret.broker.message.Address;
import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import io.leveret.broker.store.Changes;
import io.leveret.broker.store.ListSummary;
import io.leveret.broker.store.SteppedJournal;
import io.leveret.broker.store.StoredMessage;
import io.microraft.model.log.LogEntry;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The log's entries, as one list in a journal: an entry's index is its key, and its term stands
 * where a message's time does. The latest are in memory too. Thread-safe.
 */
final class Entries {
  private static final long LIST = 1;

  private static final int KEPT_STEPS = 16;
  private static final int ENTRY_OVERHEAD_BYTES = 160;
  private static final Map<Operation.Kind, Address> ADDRESSES =
      Stream.of(Operation.Kind.values())
          .collect(Collectors.toMap(kind -> kind, kind -> Address.of("", kind.name())));

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Cached(Payload payload, byte[] bytes) {}

  private final SteppedJournal journal;
  private final long cacheLimit;

  /** The log is measured, and trimmed, in steps of this size. */
  private final long stepBytes;

  private final NavigableMap<Long, Cached> cache = new ConcurrentSkipListMap<>();

  /** The last index of each step. */
  private final Deque<Long> steps = new ArrayDeque<>();

  private long cachedBytes;
  private long unsteppedBytes;

  Entries(SteppedJournal journal, long cacheLimit, long stepBytes) throws IOException {
    this.journal = journal;
    this.cacheLimit = cacheLimit;
    this.stepBytes = stepBytes;
    ListSummary stored = journal.lists().get(LIST);
    for (long left = stored == null ? 0 : stored.bodyBytes(); left > 0; left -= stepBytes) {
      steps.add(requireNonNull(stored).lastKey());
    }
  }

  /** Reads back all that come after an index. */
  List<LogEntry> restoreAfter(long index) throws IOException {
    List<LogEntry> entries = new ArrayList<>();
    for (StoredMessage stored : journal.read(LIST, index + 1, Long.MAX_VALUE, Long.MAX_VALUE)) {
      LogEntry entry = operation(stored).toEntry(stored.key(), (int) stored.enqueuedAtMs());
      entries.add(entry);
      keep(entry);
    }
    return entries;
  }

  void append(LogEntry entry) {
    Operation operation = Operation.of(entry);
    Message message =
        new Message(
            requireNonNull(ADDRESSES.get(operation.kind())),
            MessageProperties.EMPTY,
            operation.bytes());
    Changes changes = new Changes();
    changes.append(message, entry.getTerm(), true).addTo(LIST, entry.getIndex(), 0, false);
    journal.write(changes);
    keep(entry);
    unsteppedBytes += ENTRY_OVERHEAD_BYTES + operation.bytes().length;
    if (unsteppedBytes >= stepBytes) {
      unsteppedBytes = 0;
      steps.add(entry.getIndex());
    }
  }

  private void keep(LogEntry entry) {
    if (entry.getOperation() instanceof Payload payload) {
      byte[] bytes = payload.bytes;
      if (bytes != null) {
        cache.put(entry.getIndex(), new Cached(payload, bytes));
        cachedBytes += ENTRY_OVERHEAD_BYTES + bytes.length;
      }
    }
  }

  /** Drops the entries from an index on, along with some other changes. */
  void truncateFrom(long index, Changes changes) {
    List.copyOf(cache.tailMap(index).keySet()).forEach(this::uncache);
    journal.write(changes.remove(LIST, index, Long.MAX_VALUE));
  }

  /** Frees the memory of the oldest entries. One that is not committed must never be a gap. */
  void evictThrough(long committed) {
    while (cachedBytes > cacheLimit && cache.firstKey() <= committed) {
      uncache(cache.firstKey()).payload.bytes = null;
    }
  }

  private Cached uncache(long index) {
    Cached cached = requireNonNull(cache.remove(index));
    cachedBytes -= ENTRY_OVERHEAD_BYTES + cached.bytes.length;
    return cached;
  }

  /** Frees the disk of the oldest entries, but keeps enough for a peer that was briefly away. */
  void trimThrough(long unneeded) {
    while (steps.size() > KEPT_STEPS && steps.element() <= unneeded) {
      journal.write(new Changes().remove(LIST, 0, steps.remove()));
    }
  }

  /** Returns about how many bytes the entries after an index take. */
  long bytesAfter(long index) {
    return stepBytes * steps.stream().filter(last -> last > index).count();
  }

  /**
   * Returns the data of entries from an index on, up to a size or a gap. Any thread may call it.
   */
  List<byte[]> read(long first, long last, long maxBytes) throws IOException {
    Cached cached = cache.get(first);
    if (cached != null) {
      List<byte[]> found = new ArrayList<>();
      for (long bytes = 0; cached != null && bytes < maxBytes; ) {
        found.add(cached.bytes);
        bytes += cached.bytes.length;
        cached = first + found.size() <= last ? cache.get(first + found.size()) : null;
      }
      return found;
    }
    List<byte[]> found = new ArrayList<>();
    for (StoredMessage stored : journal.read(LIST, first, last, maxBytes)) {
      byte[] data = stored.key() == first + found.size() ? operation(stored).data() : null;
      if (data == null) {
        break;
      }
      found.add(data);
    }
    return found;
  }

  private static Operation operation(StoredMessage stored) {
    return new Operation(
        Operation.Kind.valueOf(stored.message().address().routingKey()), stored.message().body());
  }
}
