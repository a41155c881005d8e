package io.leveret.broker.store;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The kinds of journal record. The codes are part of the on-disk format. */
enum RecordType {
  MESSAGE(1),
  REMOVE(2),
  UPDATE(3),
  DEFINE(4),
  UNDEFINE(5),
  /** Everything before this record's own offset, which it holds, was synced. */
  SYNCED(6),
  /** Segments before the one that it names are no longer needed. */
  TRIMMED(7),
  /** The broker stopped cleanly. */
  CLOSED(8),
  /** The segment has a successor. */
  CONTINUED(9);

  /** The length and the checksum, which come before the type's code. */
  static final int FRAME_BYTES = 8;

  /** Set in the code of every record but the last of an atomic group. */
  static final int MORE_FOLLOWS = 0x80;

  private static final Map<Integer, RecordType> BY_CODE =
      Stream.of(values()).collect(Collectors.toUnmodifiableMap(type -> type.code, type -> type));

  final int code;

  RecordType(int code) {
    this.code = code;
  }

  /**
   * Tells whether the type and payload that remain in a buffer fit together. A checksum vouches
   * only for the disk, and not for whatever wrote to it.
   */
  static boolean isWellFormed(ByteBuffer record) {
    int at = record.position() + 1;
    int bytes = record.limit() - at;
    return switch (requireNonNull(of(record.get(at - 1)))) {
      case MESSAGE -> new MessageRecord.View(record, at).isWellFormed();
      case REMOVE -> Change.Removal.isWellFormed(record, at);
      case UPDATE -> bytes == Change.Update.BYTES;
      case DEFINE, UNDEFINE ->
          bytes >= Integer.BYTES
              && Integer.toUnsignedLong(record.getInt(at)) <= bytes - Integer.BYTES;
      case SYNCED, TRIMMED, CLOSED, CONTINUED -> bytes == Long.BYTES;
    };
  }

  /** Returns the type of a record's first byte, or null if it has none. */
  static @Nullable RecordType of(byte first) {
    return BY_CODE.get(first & ~MORE_FOLLOWS & 0xff);
  }
}
