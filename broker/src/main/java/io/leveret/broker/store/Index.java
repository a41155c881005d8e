package io.leveret.broker.store;

import static io.leveret.broker.util.Bytes.take;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What the journal holds now, and where. Writing and recovery both change it through {@link #apply}
 * alone, so a restart rebuilds exactly the state that was live.
 */
final class Index {
  private final Segments segments;
  private final PageCache pages;
  private final Map<Long, ListIndex> lists = new HashMap<>();
  private final Map<String, Definition> definitions = new HashMap<>();
  private boolean recovering = true;
  private long oldestNeededSegment = 1;

  private static final class Definition {
    final byte[] value;
    final long location;
    final int recordBytes;

    Definition(byte[] value, long location, int recordBytes) {
      this.value = value;
      this.location = location;
      this.recordBytes = recordBytes;
    }
  }

  Index(Segments segments, PageCache pages) {
    this.segments = segments;
    this.pages = pages;
  }

  /** From now on, messages that are only paged out count too. */
  void endRecovery() {
    recovering = false;
  }

  /** Applies the record whose type and payload remain in the buffer. */
  void apply(ByteBuffer record, long location) throws IOException {
    int recordBytes = RecordType.FRAME_BYTES + record.remaining();
    switch (requireNonNull(RecordType.of(record.get()))) {
      case MESSAGE -> add(new MessageRecord.View(record), location, recordBytes);
      case REMOVE -> {
        while (record.hasRemaining()) {
          remove(record.getLong(), record.getLong(), record.getLong());
        }
      }
      case UPDATE -> {
        ListIndex list = lists.get(record.getLong());
        if (list != null) {
          list.update(record.getLong(), record.getInt());
        }
      }
      case DEFINE -> {
        String name = name(record);
        Definition definition =
            new Definition(take(record, record.remaining()), location, recordBytes);
        count(definitions.put(name, definition), -1);
        count(definition, 1);
      }
      case UNDEFINE -> count(definitions.remove(name(record)), -1);
      case TRIMMED -> oldestNeededSegment = record.getLong();
      case SYNCED, CLOSED, CONTINUED -> {}
    }
  }

  private void add(MessageRecord.View message, long location, int recordBytes) throws IOException {
    if (recovering && !message.durable()) {
      return;
    }
    int sharers = message.entryCount();
    for (int i = 0; i < sharers; i++) {
      lists
          .computeIfAbsent(message.list(i), id -> new ListIndex(segments, pages))
          .put(
              new IndexEntry(
                  message.key(i),
                  location,
                  recordBytes,
                  message.bodyBytes(),
                  sharers,
                  message.state(i)));
    }
  }

  private void remove(long id, long firstKey, long lastKey) throws IOException {
    ListIndex list = lists.get(id);
    if (list != null) {
      list.remove(firstKey, lastKey);
      if (list.isEmpty()) {
        lists.remove(id);
      }
    }
  }

  private void count(@Nullable Definition definition, int sign) {
    if (definition != null) {
      Segment segment = segments.at(definition.location);
      segment.liveDefinitions += sign;
      segment.liveBytes += (long) sign * definition.recordBytes;
    }
  }

  private static String name(ByteBuffer record) {
    return new String(take(record, record.getInt()), UTF_8);
  }

  /** Returns a list's entries from one key to another, in order, up to a count or a size. */
  List<IndexEntry> range(long id, long firstKey, long lastKey, int maxCount, long maxBytes)
      throws IOException {
    ListIndex list = lists.get(id);
    return list == null ? List.of() : list.range(firstKey, lastKey, maxCount, maxBytes);
  }

  /**
   * Tells whether a client may have seen the entry. Deliveries are not written, so a crash says
   * yes.
   */
  boolean isRedelivered(IndexEntry entry) {
    return MessageRecord.redelivered(entry.state())
        || Segment.idAt(entry.location()) <= segments.newest().header.crashedThrough();
  }

  Map<Long, ListSummary> summaries() throws IOException {
    Map<Long, ListSummary> summaries = new HashMap<>();
    for (Map.Entry<Long, ListIndex> list : lists.entrySet()) {
      summaries.put(list.getKey(), list.getValue().summary());
    }
    return summaries;
  }

  /** Returns, by name, the definitions in segments up to the one given. */
  NavigableMap<String, byte[]> definitionsThrough(long segmentId) {
    NavigableMap<String, byte[]> found = new TreeMap<>();
    definitions.forEach(
        (name, definition) -> {
          if (Segment.idAt(definition.location) <= segmentId) {
            found.put(name, definition.value);
          }
        });
    return found;
  }

  byte @Nullable [] definition(String name) {
    Definition definition = definitions.get(name);
    return definition == null ? null : definition.value;
  }

  long oldestNeededSegment() {
    return oldestNeededSegment;
  }
}
