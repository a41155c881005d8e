package io.leveret.broker.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One record on its way into the journal. {@link Index#apply} reads what these write. */
abstract sealed class Change
    permits MessageRecord,
        Change.Removal,
        Change.Update,
        Change.Definition,
        Change.Marker,
        Change.Encoded {
  abstract RecordType type();

  abstract int payloadBytes();

  abstract void writeTo(ByteBuffer out);

  /** Ranges of keys. Acks mostly come in order, so most extend the range before them. */
  static final class Removal extends Change {
    private static final int MAX_LONGS = 3 * 1024;

    private long[] ranges = new long[3];
    private int used;

    static boolean isWellFormed(ByteBuffer record, int at) {
      for (; record.limit() - at >= 3 * Long.BYTES; at += 3 * Long.BYTES) {
        if (record.getLong(at + Long.BYTES) > record.getLong(at + 2 * Long.BYTES)) {
          return false;
        }
      }
      return at == record.limit();
    }

    Stream<Long> ranges() {
      return Arrays.stream(ranges, 0, used).boxed();
    }

    boolean isFull() {
      return used == MAX_LONGS;
    }

    void add(long list, long firstKey, long lastKey) {
      if (used > 0 && ranges[used - 3] == list && ranges[used - 1] == firstKey - 1) {
        ranges[used - 1] = lastKey;
        return;
      }
      if (used == ranges.length) {
        ranges = Arrays.copyOf(ranges, 2 * used);
      }
      ranges[used++] = list;
      ranges[used++] = firstKey;
      ranges[used++] = lastKey;
    }

    @Override
    RecordType type() {
      return RecordType.REMOVE;
    }

    @Override
    int payloadBytes() {
      return used * Long.BYTES;
    }

    @Override
    void writeTo(ByteBuffer out) {
      for (int i = 0; i < used; i++) {
        out.putLong(ranges[i]);
      }
    }
  }

  /** An entry's new delivery state. */
  static final class Update extends Change {
    static final int BYTES = 2 * Long.BYTES + Integer.BYTES;

    private final long list;
    private final long key;
    private final int state;

    Update(long list, long key, int state) {
      this.list = list;
      this.key = key;
      this.state = state;
    }

    @Override
    RecordType type() {
      return RecordType.UPDATE;
    }

    @Override
    int payloadBytes() {
      return BYTES;
    }

    @Override
    void writeTo(ByteBuffer out) {
      out.putLong(list).putLong(key).putInt(state);
    }
  }

  /** A name's new value, or with none its removal. */
  static final class Definition extends Change {
    private final RecordType type;
    private final byte[] name;
    private final byte[] value;

    Definition(String name, byte @Nullable [] value) {
      this.type = value == null ? RecordType.UNDEFINE : RecordType.DEFINE;
      this.name = name.getBytes(UTF_8);
      this.value = value == null ? new byte[0] : value;
    }

    @Override
    RecordType type() {
      return type;
    }

    @Override
    int payloadBytes() {
      return Integer.BYTES + name.length + value.length;
    }

    @Override
    void writeTo(ByteBuffer out) {
      out.putInt(name.length).put(name).put(value);
    }
  }

  /** A record of another journal, as it is there. */
  static final class Encoded extends Change {
    private final RecordType type;
    private final ByteBuffer payload;

    Encoded(RecordType type, ByteBuffer payload) {
      this.type = type;
      this.payload = payload;
    }

    @Override
    RecordType type() {
      return type;
    }

    @Override
    int payloadBytes() {
      return payload.remaining();
    }

    @Override
    void writeTo(ByteBuffer out) {
      out.put(payload.duplicate());
    }
  }

  /** A fact about the journal itself, with one number. */
  static final class Marker extends Change {
    static final int BYTES = RecordType.FRAME_BYTES + 1 + Long.BYTES;

    private final RecordType type;
    private final long value;

    Marker(RecordType type, long value) {
      this.type = type;
      this.value = value;
    }

    @Override
    RecordType type() {
      return type;
    }

    @Override
    int payloadBytes() {
      return Long.BYTES;
    }

    @Override
    void writeTo(ByteBuffer out) {
      out.putLong(value);
    }
  }
}
