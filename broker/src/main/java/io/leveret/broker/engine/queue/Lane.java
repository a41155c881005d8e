package io.leveret.broker.engine.queue;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.leveret.broker.engine.flow.LargeReads;
import io.leveret.broker.message.MalformedDataException;
import io.leveret.broker.message.Message;
import io.leveret.broker.store.ListSummary;
import io.leveret.broker.store.StoredMessage;
import io.leveret.broker.util.SortedLongMap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Messages in key order, and one list in the journal. Each entry is in one of three places: ready
 * in memory; ready on disk alone, where it costs no heap; or taken, by a consumer for instance.
 *
 * <p>The ranges on disk never cover the key of an entry in memory, so whatever a read finds in them
 * is ready, and nothing else can touch it meanwhile.
 */
final class Lane {
  static final long START = Long.MIN_VALUE;

  /** A list's id is its queue's, followed by this many bits for the lane. */
  static final int NUMBER_BITS = 16;

  final int number;
  final long list;
  private final Pager pager;
  private final SortedLongMap<Entry> resident = new SortedLongMap<>();
  private final SortedLongMap<Entry> taken = new SortedLongMap<>();
  private final KeyRanges onDisk = new KeyRanges();
  private @Nullable CorrelationIndex correlations;
  private long nextKey;
  private long firstKeyOfThisRun;
  private long residentBytes;
  private long bodyBytes;
  private long pagedCount;

  /** Whether a body on disk may be large. */
  private boolean pagedLarge;

  /** When the first message on disk expires, or 0 if that is not known. */
  private long pagedExpiryMs;

  /** Identifies the read under way, so that a purge can disown it. */
  private @Nullable Object reading;

  private int lastReadCount;

  Lane(long queueId, int number, Pager pager) {
    this.number = number;
    this.list = queueId << NUMBER_BITS | number;
    this.pager = pager;
  }

  void restore(ListSummary stored) {
    nextKey = stored.lastKey() + 1;
    firstKeyOfThisRun = nextKey;
    bodyBytes = stored.bodyBytes();
    onDisk.add(stored.firstKey(), stored.lastKey());
    countPaged(stored.messages());
    pagedLarge = LargeReads.isLarge(bodyBytes);
  }

  /** Takes a restored message out of the ready ones, without reading it. */
  void withhold(Entry entry) {
    if (firstOnDisk(entry.key) != entry.key) {
      throw new MalformedDataException("a prepared branch holds a message that is not there");
    }
    hold(entry);
    bodyBytes -= entry.bodyBytes;
    countPaged(-1);
  }

  boolean isFromEarlierRun(Entry entry) {
    return entry.key < firstKeyOfThisRun;
  }

  long nextKey() {
    return nextKey++;
  }

  /** Returns the number of ready messages. */
  long size() {
    return resident.size() + pagedCount;
  }

  long bodyBytes() {
    return bodyBytes;
  }

  long residentBytes() {
    return residentBytes;
  }

  boolean isUnused() {
    return size() == 0 && taken.isEmpty();
  }

  /** Keeps a key free for an entry that is not ready yet. */
  void hold(Entry entry) {
    onDisk.remove(entry.key, entry.key);
    taken.add(entry.key, entry);
  }

  /** Makes an entry ready that is new to the lane. */
  void add(Entry entry) {
    bodyBytes += entry.bodyBytes;
    if (correlations != null) {
      correlations.add(entry);
    }
    if (entry.message == null) {
      moveToDisk(List.of(entry));
    } else {
      keep(entry);
    }
  }

  void take(Entry entry) {
    resident.remove(entry.key);
    residentBytes -= entry.weight();
    bodyBytes -= entry.bodyBytes;
    taken.add(entry.key, entry);
    if (correlations != null) {
      correlations.remove(entry);
    }
  }

  /** Makes a taken entry ready again, in its old place. */
  void putBack(Entry entry) {
    forget(entry);
    add(entry);
  }

  /** Ends a taken entry. Its removal must be on its way to the journal already. */
  void forget(Entry entry) {
    taken.remove(entry.key);
  }

  /** Works out again when its messages expire, as the queue's TTL has changed. */
  void reviewExpiry(QueueConfig config) {
    Consumer<Entry> review =
        entry ->
            entry.expiresAtMs =
                entry.message == null ? 0 : config.expiresAtMs(entry.message, entry.enqueuedAtMs);
    resident.forEach(review);
    taken.forEach(review);
    pagedExpiryMs = 0;
  }

  /** Shows the first ready messages by key, and leaves them. It may give twice as many. */
  CompletableFuture<SortedMap<Long, Message>> preview(int count) {
    SortedMap<Long, Message> first = new TreeMap<>();
    for (Entry entry = resident.first();
        entry != null && first.size() < count;
        entry = resident.ceiling(entry.key + 1)) {
      first.put(entry.key, entry.message());
    }
    return pagedCount == 0
        ? completedFuture(first)
        : pager
            .preview(list, firstOnDisk(START), count)
            .thenApply(
                found -> {
                  found.forEach(stored -> first.put(stored.key(), stored.message()));
                  return first;
                });
  }

  /** Notes in the journal that a client may have seen the entries that are out. */
  void markDelivered() {
    taken.forEach(
        entry -> {
          if (entry.stored && entry.consumer != null) {
            pager.changes().update(list, entry.key, entry.failedAttempts, true);
          }
        });
  }

  /** Returns the first ready entry from a key on, or null if there is none or it is on disk. */
  @Nullable Entry peek(long fromKey) {
    Entry entry = fromKey == START ? resident.first() : resident.ceiling(fromKey);
    return entry == null || firstOnDisk(fromKey) < entry.key ? null : entry;
  }

  /** Returns the lowest key that a ready message may have. */
  long firstKey() {
    Entry head = peek(START);
    return head != null ? head.key : firstOnDisk(START);
  }

  /** Returns the lowest key, from the one given on, that may be on disk. */
  long firstOnDisk(long fromKey) {
    return pagedCount == 0 ? KeyRanges.NONE : onDisk.ceiling(fromKey);
  }

  /** Returns the lowest key, from the one given on, that may have this correlation id. */
  long skipTo(String correlationId, long fromKey) {
    if (correlations == null) {
      correlations = new CorrelationIndex(onDisk.copy(), pager);
      resident.forEach(correlations::add);
    }
    return correlations.firstCandidate(correlationId, fromKey);
  }

  /** Returns when the first ready message expires; 0 if it is on disk, and that is not known. */
  long headExpiryMs() {
    Entry head = peek(START);
    return head != null ? head.expiresAtMs : pagedCount == 0 ? Entry.NEVER : pagedExpiryMs;
  }

  /**
   * Starts reading what is on disk between two keys, unless a read is under way, and tells whether
   * there is anything.
   */
  boolean read(long fromKey, long toKey) {
    long first = firstOnDisk(fromKey);
    if (first == KeyRanges.NONE || first > toKey) {
      return false;
    }
    if (reading == null) {
      Object token = new Object();
      long last = Math.min(toKey, onDisk.endOfRangeAt(first));
      reading = token;
      pager.read(
          list,
          first,
          last,
          pagedLarge,
          messages -> {
            if (reading == token) {
              reading = null;
              accept(
                  messages,
                  first,
                  messages.isEmpty() ? last : messages.get(messages.size() - 1).key());
            }
          });
    }
    return true;
  }

  /** Starts the next read while consumers are still busy with the last. */
  void readAhead() {
    Entry head = pagedCount == 0 ? null : resident.first();
    if (head != null && firstOnDisk(START) - head.key <= lastReadCount) {
      read(START, KeyRanges.NONE);
    }
  }

  private void accept(List<StoredMessage> messages, long firstKey, long lastKey) {
    pagedExpiryMs = firstKey == firstOnDisk(START) ? 0 : pagedExpiryMs;
    onDisk.remove(firstKey, lastKey);
    countPaged(-messages.size());
    lastReadCount = messages.size();
    for (StoredMessage stored : messages) {
      Entry entry = pager.revive(this, stored);
      keep(entry);
      if (correlations != null) {
        correlations.add(entry);
      }
    }
    if (correlations != null) {
      correlations.markIndexed(firstKey, lastKey);
    }
  }

  private void keep(Entry entry) {
    resident.add(entry.key, entry);
    residentBytes += entry.weight();
  }

  /** Moves the last ready entries in memory to disk, until they have weighed so much. */
  void pageOut(long bytes) {
    List<Entry> leaving = new ArrayList<>();
    for (long goal = residentBytes - bytes; residentBytes > goal && !resident.isEmpty(); ) {
      Entry last = requireNonNull(resident.last());
      resident.remove(last.key);
      residentBytes -= last.weight();
      leaving.add(last);
    }
    Collections.reverse(leaving);
    moveToDisk(leaving);
  }

  private void moveToDisk(List<Entry> entries) {
    if (!entries.isEmpty() && entries.get(0).key < firstOnDisk(START)) {
      pagedExpiryMs = entries.get(0).expiresAtMs;
    }
    countPaged(entries.size());
    for (int from = 0, to; from < entries.size(); from = to + 1) {
      to = from;
      while (to + 1 < entries.size() && entries.get(to + 1).key == entries.get(to).key + 1) {
        to++;
      }
      markOnDisk(entries.get(from).key, entries.get(to).key);
    }
    for (Entry entry : entries) {
      pagedLarge |= LargeReads.isLarge(entry.knownBytes());
      pager.shed(entry);
      pager.free(entry);
    }
  }

  /** Joins the neighbouring ranges where nothing in memory lies between, so that they stay few. */
  private void markOnDisk(long firstKey, long lastKey) {
    long below = onDisk.endOfRangeAt(firstKey);
    long above = onDisk.ceiling(lastKey);
    onDisk.add(
        below < firstKey && firstInMemory(below) > firstKey ? below : firstKey,
        above != KeyRanges.NONE && firstInMemory(lastKey) > above ? above : lastKey);
  }

  private long firstInMemory(long fromKey) {
    Entry ready = resident.ceiling(fromKey);
    Entry out = taken.ceiling(fromKey);
    return Math.min(
        ready == null ? KeyRanges.NONE : ready.key, out == null ? KeyRanges.NONE : out.key);
  }

  private void countPaged(long change) {
    int before = Long.signum(pagedCount);
    pagedCount += change;
    pager.memory.countPagedLane(Long.signum(pagedCount) - before);
    if (pagedCount == 0) {
      onDisk.clear();
      pagedLarge = false;
      reading = null;
      if (correlations != null) {
        correlations.markIndexed(START, KeyRanges.NONE);
      }
    }
  }

  /** Drops every ready message. */
  void purge() {
    onDisk.forEach((first, last) -> pager.changes().remove(list, first, last));
    countPaged(-pagedCount);
    for (Entry entry; (entry = resident.pollFirst()) != null; ) {
      pager.discard(entry);
    }
    residentBytes = 0;
    bodyBytes = 0;
    if (correlations != null) {
      correlations.release();
      correlations = null;
    }
  }
}
