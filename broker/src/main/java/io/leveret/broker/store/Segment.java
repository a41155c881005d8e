package io.leveret.broker.store;

import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

/** One journal file, and how much of it is still needed. */
final class Segment {
  private static final Pattern NAME = Pattern.compile("journal-\\d{10}\\.seg");

  final SegmentHeader header;

  /** Where its records end; a recycled or padded file goes on beyond that. */
  long length = SegmentHeader.BYTES;

  long fileBytes;
  long liveBytes;
  long liveMessages;
  long liveDefinitions;

  Segment(SegmentHeader header, long fileBytes) {
    this.header = header;
    this.fileBytes = fileBytes;
  }

  static String name(long id) {
    return String.format(Locale.ROOT, "journal-%010d.seg", id);
  }

  static boolean isName(String name) {
    return NAME.matcher(name).matches();
  }

  static long idAt(long location) {
    return location >>> 32;
  }

  static long offsetAt(long location) {
    return location & 0xffff_ffffL;
  }

  long id() {
    return header.id();
  }

  String name() {
    return name(id());
  }

  /** Packs this segment's id and an offset into one number, which is never 0. */
  long location(long offset) {
    return id() << 32 | offset;
  }

  /** Returns the checksum of a record's type and payload, which remain in the buffer. */
  int checksum(CRC32C crc, ByteBuffer record) {
    int start = record.position();
    crc.reset();
    crc.update(record);
    record.position(start);
    return (int) crc.getValue() ^ header.salt();
  }

  boolean isUnused() {
    return liveMessages == 0 && liveDefinitions == 0;
  }
}
