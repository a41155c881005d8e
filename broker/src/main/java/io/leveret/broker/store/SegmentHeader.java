package io.leveret.broker.store;

import io.leveret.broker.store.disk.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The start of a segment file. It is synced before the file gets its name, so it is never torn.
 *
 * @param salt mixed into every record's checksum, so that a recycled file's old records are invalid
 * @param previousLength where the records of the segment before this one end
 * @param crashedThrough the last segment that was written by a run that did not stop cleanly
 */
record SegmentHeader(long id, int salt, long previousLength, long crashedThrough) {
  static final int BYTES = 44;
  static final int FORMAT_VERSION = 1;
  private static final long MAGIC = 0x4c45_5645_5245_544aL; // "LEVERETJ"

  static SegmentHeader read(DiskFile file, String path, ByteBuffer scratch) throws IOException {
    file.read(scratch.clear().limit(BYTES), 0);
    SegmentHeader header = decode(scratch.flip(), path);
    if (header == null) {
      throw UnreadableJournalException.damaged(
          path, 0, "its header is cut short or fails its checksum");
    }
    return header;
  }

  /** Returns the header at the start of a buffer, or null if it is damaged. */
  static @Nullable SegmentHeader decode(ByteBuffer file, String path)
      throws UnreadableJournalException {
    ByteBuffer in = file.slice(0, Math.min(BYTES, file.limit()));
    if (in.remaining() < BYTES || in.getLong() != MAGIC) {
      return null;
    }
    int version = in.getInt();
    SegmentHeader header = new SegmentHeader(in.getLong(), in.getInt(), in.getLong(), in.getLong());
    // Every format keeps the version and the checksum in place, so damage never seems newer.
    boolean intact = in.getInt() == checksum(in);
    if (intact && version > FORMAT_VERSION) {
      throw UnreadableJournalException.newer(path, version, FORMAT_VERSION);
    }
    return intact && (header.id == 1 || header.previousLength >= BYTES) ? header : null;
  }

  ByteBuffer encode() {
    ByteBuffer out = ByteBuffer.allocate(BYTES).putLong(MAGIC).putInt(FORMAT_VERSION);
    out.putLong(id).putInt(salt).putLong(previousLength).putLong(crashedThrough);
    return out.putInt(checksum(out)).flip();
  }

  private static int checksum(ByteBuffer header) {
    CRC32C crc = new CRC32C();
    crc.update(header.slice(0, BYTES - Integer.BYTES));
    return (int) crc.getValue();
  }
}
