package io.leveret.broker.store;

import io.leveret.broker.store.disk.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.zip.CRC32C;

/** Encodes records onto the end of the journal, and applies each to the index as it goes. */
final class Appender {
  private static final int MAX_BUFFER_BYTES = 1 << 20;
  private static final int MAX_PADDING_BYTES = 256 << 10;

  private final Segments segments;
  private final Index index;
  private final int segmentBytes;
  private final ByteBuffer buffer;
  private final ByteBuffer zeros;
  private final CRC32C crc = new CRC32C();
  private long crashedThrough;
  private Segment segment;
  private boolean begun;
  private boolean unsynced;
  private long appendedBytes;

  @SuppressWarnings("NullAway.Init") // Nothing is appended before it has begun.
  Appender(Segments segments, Index index, int segmentBytes, long crashedThrough) {
    this.segments = segments;
    this.index = index;
    this.segmentBytes = segmentBytes;
    this.buffer = ByteBuffer.allocateDirect(Math.min(MAX_BUFFER_BYTES, segmentBytes));
    this.zeros = ByteBuffer.allocateDirect(Math.min(MAX_PADDING_BYTES, segmentBytes / 16));
    this.crashedThrough = crashedThrough;
  }

  /** Starts this run's first segment, once, so that nothing is ever written over a torn tail. */
  void begin() throws IOException {
    if (!begun) {
      segment = startSegment();
      begun = true;
    }
  }

  /** Appends an atomic group, which never spans two segments. */
  void append(List<? extends Change> group) throws IOException {
    if (segment.length >= segmentBytes) {
      roll();
    }
    for (int i = 0; i < group.size(); i++) {
      append(group.get(i), i < group.size() - 1);
      unsynced = true;
    }
  }

  /** Seals the newest segment, and starts another. */
  void roll() throws IOException {
    flush();
    segments.file(segment).sync();
    unsynced = false;
    segment = startSegment();
  }

  /** Makes all that has been written count as written before a crash. */
  void markCrash() throws IOException {
    crashedThrough = segment.id();
    roll();
  }

  private void append(Change change, boolean moreFollows) throws IOException {
    int bytes = RecordType.FRAME_BYTES + 1 + change.payloadBytes();
    if (bytes > buffer.remaining()) {
      flush();
    }
    boolean fits = bytes <= buffer.remaining();
    ByteBuffer out = fits ? buffer : ByteBuffer.allocate(bytes);
    int start = out.position();
    encode(segment, change, moreFollows, out);
    index.apply(out, segment.location(segment.length));
    out.limit(out.capacity()).position(start + bytes);
    appendedBytes += bytes;
    if (fits) {
      segment.length += bytes;
      return;
    }
    for (int done = 0; done < bytes; flush()) {
      int part = Math.min(buffer.remaining(), bytes - done);
      buffer.put(out.array(), done, part);
      segment.length += part;
      done += part;
    }
  }

  /** Writes a record, and leaves the buffer around its type and payload. */
  private void encode(Segment target, Change change, boolean moreFollows, ByteBuffer out) {
    int start = out.position();
    int typeAt = start + RecordType.FRAME_BYTES;
    out.position(typeAt)
        .put((byte) (change.type().code | (moreFollows ? RecordType.MORE_FOLLOWS : 0)));
    change.writeTo(out);
    out.limit(out.position()).position(typeAt);
    out.putInt(start, out.remaining()).putInt(start + Integer.BYTES, target.checksum(crc, out));
  }

  /** Hands what is buffered to the operating system. */
  void flush() throws IOException {
    int bytes = buffer.position();
    if (bytes == 0) {
      return;
    }
    DiskFile file = segments.file(segment);
    file.write(buffer.flip(), segment.length - bytes);
    buffer.clear();
    if (segment.length > segment.fileBytes) {
      segment.fileBytes = segment.length;
      // A sync that grows the file also commits metadata. Small writes share that cost this way.
      if (bytes < zeros.capacity() / 4 && segment.length < segmentBytes) {
        file.write(zeros.clear(), segment.length);
        segment.fileBytes += zeros.capacity();
      }
    }
  }

  void sync() throws IOException {
    if (unsynced) {
      flush();
      segments.file(segment).sync();
      unsynced = false;
      // It goes out with the next write, and lets recovery tell damage from a torn tail.
      append(new Change.Marker(RecordType.SYNCED, segment.length), false);
    }
  }

  boolean isSettled() {
    return !unsynced && buffer.position() == 0;
  }

  /** Returns the bytes appended since the start. */
  long appendedBytes() {
    return appendedBytes;
  }

  void close() throws IOException {
    if (!begun) {
      return;
    }
    sync();
    append(new Change.Marker(RecordType.CLOSED, 0), false);
    flush();
    segments.file(segment).sync();
  }

  private Segment startSegment() throws IOException {
    if (segments.all().isEmpty()) {
      return segments.create(crashedThrough);
    }
    Segment previous = segments.newest();

    Segment next = segments.create(crashedThrough);
    // Beyond the length that counts, so it needs no sync. It shows if the newest file goes missing.
    encode(previous, new Change.Marker(RecordType.CONTINUED, next.id()), false, buffer);
    segments.file(previous).write(buffer.position(0), previous.length);
    buffer.clear();
    return next;
  }
}
