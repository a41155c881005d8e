package io.leveret.broker.store;

import io.leveret.broker.message.Interner;
import io.leveret.broker.message.MalformedDataException;
import io.leveret.broker.store.disk.DamagedFile;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Finds the records that are still valid in a segment, wherever they lie. */
final class DamagedSegment {
  private static final int SALT_AT = 20;

  /** Larger records are not trusted to reveal the salt, which bounds the search for it. */
  private static final int MAX_WITNESS_BYTES = 1 << 20;

  private final DamagedFile file;
  private final CRC32C crc = new CRC32C();
  private final Interner interner = new Interner();
  private final int salt;

  DamagedSegment(DamagedFile file, @Nullable SegmentHeader header) {
    this.file = file;
    this.salt = header != null ? header.salt() : inferSalt();
  }

  /** Returns the type and payload of the record at an offset, or null if no valid one is there. */
  @Nullable ByteBuffer recordAt(long offset) {
    ByteBuffer record = unchecked(offset, Integer.MAX_VALUE / 2);
    return record != null && saltOf(offset, record) == salt && isReadable(record) ? record : null;
  }

  private boolean isReadable(ByteBuffer record) {
    if (!RecordType.isWellFormed(record)) {
      return false;
    }
    try {
      if (RecordType.of(record.get(0)) == RecordType.MESSAGE) {
        new MessageRecord.View(record.duplicate(), 1).decode(interner);
      }
      return true;
    } catch (MalformedDataException e) {
      return false;
    }
  }

  /**
   * Returns where its records end, for a segment whose successor does not say: after the last
   * marker, and the whole groups that follow it. Anything beyond was never synced.
   */
  long findEnd() {
    long offset = SegmentHeader.BYTES;
    for (long at = offset; at < file.size(); at++) {
      ByteBuffer marker = unchecked(at, Change.Marker.BYTES);
      if (marker != null && vouches(marker) && saltOf(at, marker) == salt) {
        offset = at;
      }
    }
    long end = offset;
    for (ByteBuffer record; (record = recordAt(offset)) != null; ) {
      offset += RecordType.FRAME_BYTES + record.remaining();
      end = (record.get(0) & RecordType.MORE_FOLLOWS) == 0 ? offset : end;
    }
    return end;
  }

  private static boolean vouches(ByteBuffer marker) {
    RecordType type = RecordType.of(marker.get(0));
    return type == RecordType.SYNCED || type == RecordType.CLOSED || type == RecordType.CONTINUED;
  }

  /** Each record implies a salt. It is the right one if the header or the next record agrees. */
  private int inferSalt() {
    int written = file.size() < SegmentHeader.BYTES ? 0 : file.at(SALT_AT, Integer.BYTES).getInt();
    for (long offset = SegmentHeader.BYTES; offset < file.size(); offset++) {
      ByteBuffer record =
          unchecked(
              offset, offset == SegmentHeader.BYTES ? Integer.MAX_VALUE / 2 : MAX_WITNESS_BYTES);
      if (record != null) {
        int implied = saltOf(offset, record);
        long nextAt = offset + RecordType.FRAME_BYTES + record.remaining();
        ByteBuffer next = unchecked(nextAt, MAX_WITNESS_BYTES);
        if (implied == written || (next != null && saltOf(nextAt, next) == implied)) {
          return implied;
        }
      }
    }
    return written;
  }

  private @Nullable ByteBuffer unchecked(long offset, int maxBytes) {
    ByteBuffer frame = file.at(offset, RecordType.FRAME_BYTES + 1);
    int length = frame.remaining() > RecordType.FRAME_BYTES ? frame.getInt(0) : 0;
    return length < 1
            || length > Math.min(maxBytes, file.size() - offset - RecordType.FRAME_BYTES)
            || RecordType.of(frame.get(RecordType.FRAME_BYTES)) == null
        ? null
        : file.at(offset, RecordType.FRAME_BYTES + length).position(RecordType.FRAME_BYTES).slice();
  }

  private int saltOf(long offset, ByteBuffer record) {
    crc.reset();
    crc.update(record.duplicate());
    return (int) crc.getValue() ^ file.at(offset + Integer.BYTES, Integer.BYTES).getInt();
  }
}
