package io.leveret.broker.store;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Reads list entries back, with one read for records that lie close together. */
final class MessageLoader {
  /** Reading over a gap this size costs less than another system call. */
  private static final int MAX_GAP_BYTES = 8 << 10;

  private final Segments segments;
  private final Index index;
  private final RecordReader reader;

  MessageLoader(Segments segments, Index index, RecordReader reader) {
    this.segments = segments;
    this.index = index;
    this.reader = reader;
  }

  List<StoredMessage> load(List<IndexEntry> entries) throws IOException {
    List<StoredMessage> messages = new ArrayList<>(entries.size());
    for (int from = 0, to; from < entries.size(); from = to) {
      long end = endOf(entries.get(from));
      for (to = from + 1; to < entries.size() && follows(end, entries.get(to)); to++) {
        end = endOf(entries.get(to));
      }
      for (IndexEntry entry : entries.subList(from, to)) {
        messages.add(load(entry, Segment.offsetAt(end)));
      }
    }
    return messages;
  }

  private StoredMessage load(IndexEntry entry, long aheadTo) throws IOException {
    ByteBuffer record =
        reader.read(segments.at(entry.location()), Segment.offsetAt(entry.location()), aheadTo);
    MessageRecord stored =
        reader.decode(new MessageRecord.View(record, record.position() + 1), entry.location());
    return new StoredMessage(
        entry.key(),
        stored.message,
        stored.enqueuedAtMs,
        MessageRecord.failedAttempts(entry.state()),
        index.isRedelivered(entry),
        stored.durable);
  }

  private static long endOf(IndexEntry entry) {
    return entry.location() + entry.recordBytes();
  }

  private static boolean follows(long end, IndexEntry next) {
    return next.location() >= end && next.location() - end <= MAX_GAP_BYTES;
  }
}
