package io.leveret.broker.store;

import io.leveret.broker.message.Interner;
import io.leveret.broker.message.MalformedDataException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Reads and checks records, through a window onto one segment at a time. */
final class RecordReader {
  private final Segments segments;
  private final ByteBuffer window;
  private final CRC32C crc = new CRC32C();
  private final Interner interner = new Interner();
  private @Nullable Segment windowed;
  private long windowStart;
  private int windowBytes;

  RecordReader(Segments segments, int capacity) {
    this.segments = segments;
    this.window = ByteBuffer.allocateDirect(capacity);
  }

  int capacity() {
    return window.capacity();
  }

  /**
   * Returns the type and payload of the record at an offset, good until the next call, or null if
   * no whole and valid record is there. All of the segment's length must have been written.
   *
   * @param aheadTo how far it is worth reading beyond the record
   */
  @Nullable ByteBuffer find(Segment segment, long offset, long aheadTo) throws IOException {
    ByteBuffer frame = bytes(segment, offset, RecordType.FRAME_BYTES, aheadTo);
    if (frame == null) {
      return null;
    }
    int length = frame.getInt();
    int checksum = frame.getInt();
    ByteBuffer record =
        length < 1 ? null : bytes(segment, offset + RecordType.FRAME_BYTES, length, aheadTo);
    return record != null
            && segment.checksum(crc, record) == checksum
            && RecordType.of(record.get(record.position())) != null
        ? record
        : null;
  }

  /** Does what {@link #find} does, where there has to be a record. */
  ByteBuffer read(Segment segment, long offset, long aheadTo) throws IOException {
    ByteBuffer record = find(segment, offset, aheadTo);
    if (record == null) {
      throw segments.damaged(
          segment, offset, "the record there is cut short or fails its checksum");
    }
    return record;
  }

  /** Decodes the message that was read from a location. */
  MessageRecord decode(MessageRecord.View message, long location) throws IOException {
    try {
      return message.decode(interner);
    } catch (MalformedDataException e) {
      throw segments.damaged(
          segments.at(location), Segment.offsetAt(location), "the message there is malformed");
    }
  }

  /** Returns bytes of the segment, good until the next call, or null if it ends before they do. */
  @Nullable ByteBuffer bytes(Segment segment, long offset, int length, long aheadTo)
      throws IOException {
    if (offset + length > Math.min(segment.length, segment.fileBytes)) {
      return null;
    }
    if (length > window.capacity()) {
      ByteBuffer whole = ByteBuffer.allocate(length);
      while (whole.hasRemaining()) {
        whole.put(fill(segment, offset + whole.position(), whole.remaining()));
      }
      return whole.flip();
    }
    if (segment != windowed
        || offset < windowStart
        || offset + length > windowStart + windowBytes) {
      long end = Math.min(aheadTo, Math.min(segment.length, segment.fileBytes));
      fill(segment, offset, Math.max(length, end - offset));
    }
    int start = (int) (offset - windowStart);
    return window.limit(start + length).position(start);
  }

  private ByteBuffer fill(Segment segment, long offset, long wanted) throws IOException {
    windowed = null;
    windowBytes = (int) Math.min(wanted, window.capacity());
    segments.file(segment).read(window.clear().limit(windowBytes), offset);
    if (window.hasRemaining()) {
      throw segments.damaged(segment, offset + window.position(), "the file ends there");
    }
    windowed = segment;
    windowStart = offset;
    return window.flip();
  }
}
