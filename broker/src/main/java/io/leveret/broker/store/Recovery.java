package io.leveret.broker.store;

import static java.lang.System.Logger.Level.INFO;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;

/**
 * Replays the segments into the index. It cuts off a torn tail, refuses any other damage, and
 * changes no byte of a segment.
 */
final class Recovery {
  private static final System.Logger LOG = System.getLogger(Recovery.class.getName());
  private static final long PROGRESS_EVERY_NS = TimeUnit.SECONDS.toNanos(3);

  private final Segments segments;
  private final RecordReader reader;
  private final Index index;
  private boolean closedCleanly;
  private long syncedTo = SegmentHeader.BYTES;

  Recovery(Segments segments, RecordReader reader, Index index) {
    this.segments = segments;
    this.reader = reader;
    this.index = index;
  }

  /** Returns the last segment that was written by a run that crashed, or 0. */
  long run() throws IOException {
    segments.discover(ByteBuffer.allocateDirect(SegmentHeader.BYTES));
    if (segments.all().isEmpty()) {
      return 0;
    }
    Segment tail = segments.newest();
    tail.length = findEnd(tail);
    long reportedNs = System.nanoTime();
    for (Segment segment : segments.all()) {
      replay(segment);
      if (System.nanoTime() - reportedNs > PROGRESS_EVERY_NS) {
        reportedNs = System.nanoTime();
        long done = segment.id() - segments.oldest().id() + 1;
        LOG.log(
            INFO, "Reading the journal: " + done + " of " + segments.all().size() + " segments");
      }
    }
    if (segments.oldest().id() > index.oldestNeededSegment()) {
      throw segments.missing(segments.oldest().id() - 1);
    }
    syncTail(tail);
    return closedCleanly ? tail.header.crashedThrough() : tail.id();
  }

  private void replay(Segment segment) throws IOException {
    for (long offset = SegmentHeader.BYTES; offset < segment.length; ) {
      ByteBuffer record = reader.read(segment, offset, segment.length);
      if (!RecordType.isWellFormed(record)) {
        throw segments.damaged(segment, offset, "the record there is malformed");
      }
      long location = segment.location(offset);
      offset += RecordType.FRAME_BYTES + record.remaining();
      index.apply(record, location);
    }
  }

  /**
   * This run will build on what it has read, so that must be on the disk. After a failed sync,
   * Linux still shows bytes that it will never store, so they are written again first.
   */
  private void syncTail(Segment tail) throws IOException {
    for (long offset = syncedTo; offset < tail.length; offset += reader.capacity()) {
      int bytes = (int) Math.min(reader.capacity(), tail.length - offset);
      ByteBuffer part = requireNonNull(reader.bytes(tail, offset, bytes, tail.length));
      segments.file(tail).write(part, offset);
    }
    segments.file(tail).sync();
  }

  /** Finds where the last whole atomic group ends. */
  private long findEnd(Segment tail) throws IOException {
    tail.length = tail.fileBytes;
    long offset = SegmentHeader.BYTES;
    long end = offset;
    for (ByteBuffer record; (record = reader.find(tail, offset, tail.length)) != null; ) {
      byte first = record.get(record.position());
      if (RecordType.of(first) == RecordType.CONTINUED) {
        throw segments.missing(tail.id() + 1);
      }
      closedCleanly = RecordType.of(first) == RecordType.CLOSED;
      syncedTo = RecordType.of(first) == RecordType.SYNCED ? offset : syncedTo;
      offset += RecordType.FRAME_BYTES + record.remaining();
      end = (first & RecordType.MORE_FOLLOWS) == 0 ? offset : end;
    }
    if (!closedCleanly && wasSyncedBeyond(tail, offset)) {
      throw segments.damaged(tail, offset, "a record that had been synced fails its checksum");
    }
    return end;
  }

  /** Looks, byte by byte, for a later record that says so. Only unsynced bytes can be torn. */
  private boolean wasSyncedBeyond(Segment tail, long damageAt) throws IOException {
    int valueAt = Change.Marker.BYTES - Long.BYTES;
    for (long offset = damageAt + 1; ; offset++) {
      ByteBuffer marker = reader.bytes(tail, offset, Change.Marker.BYTES, tail.length);
      if (marker == null) {
        return false;
      }
      int start = marker.position();
      if (marker.get(start + RecordType.FRAME_BYTES) == RecordType.SYNCED.code
          && marker.getLong(start + valueAt) == offset
          && reader.find(tail, offset, tail.length) != null) {
        return true;
      }
    }
  }
}
