package io.leveret.broker.store;

import static io.leveret.broker.util.Bytes.take;

import io.leveret.broker.message.Address;
import io.leveret.broker.message.Interner;
import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** A message with the list entries that share it, and the record's layout. */
public final class MessageRecord extends Change {
  private static final int FIXED_BYTES = 1 + Long.BYTES + 3 * Integer.BYTES + Short.BYTES;
  private static final int ENTRY_BYTES = 2 * Long.BYTES + Integer.BYTES;

  final Message message;
  final long enqueuedAtMs;
  final boolean durable;
  private long[] entries = new long[3];
  private int used;

  MessageRecord(Message message, long enqueuedAtMs, boolean durable) {
    this.message = message;
    this.enqueuedAtMs = enqueuedAtMs;
    this.durable = durable;
  }

  /** Files the message in a list. */
  public void addTo(long list, long key, int failedAttempts, boolean redelivered) {
    if (used == entries.length) {
      entries = Arrays.copyOf(entries, 2 * used);
    }
    entries[used++] = list;
    entries[used++] = key;
    entries[used++] = state(failedAttempts, redelivered);
  }

  static int state(int failedAttempts, boolean redelivered) {
    return failedAttempts << 1 | (redelivered ? 1 : 0);
  }

  static int failedAttempts(int state) {
    return state >>> 1;
  }

  static boolean redelivered(int state) {
    return (state & 1) != 0;
  }

  int entryCount() {
    return used / 3;
  }

  @Override
  RecordType type() {
    return RecordType.MESSAGE;
  }

  @Override
  int payloadBytes() {
    return FIXED_BYTES + entryCount() * ENTRY_BYTES + message.size();
  }

  @Override
  void writeTo(ByteBuffer out) {
    out.put((byte) (durable ? 1 : 0)).putLong(enqueuedAtMs);
    out.putInt(message.body().length).putInt(entryCount());
    for (int i = 0; i < used; i += 3) {
      out.putLong(entries[i]).putLong(entries[i + 1]).putInt((int) entries[i + 2]);
    }
    byte[] address = message.address().encoded();
    byte[] properties = message.properties().encoded();
    out.putShort((short) address.length).put(address);
    out.putInt(properties.length).put(properties).put(message.body());
  }

  /** Reads single fields of an encoded record, whose payload starts at the buffer's position. */
  record View(ByteBuffer bytes, int start) {
    private static final int ENTRIES_AT = 1 + Long.BYTES + 2 * Integer.BYTES;

    View(ByteBuffer payload) {
      this(payload, payload.position());
    }

    /** Tells whether its lengths add up to the buffer's limit, and its keys are possible. */
    boolean isWellFormed() {
      long left = (long) bytes.limit() - start - FIXED_BYTES;
      if (left < 0 || entryCount() < 0 || entryCount() > left / ENTRY_BYTES) {
        return false;
      }
      for (int i = 0; i < entryCount(); i++) {
        if (key(i) < 0 || key(i) == Long.MAX_VALUE) {
          return false;
        }
      }
      int addressAt = at(entryCount());
      int addressBytes = bytes.getShort(addressAt);
      left -= (long) entryCount() * ENTRY_BYTES + addressBytes + bodyBytes();
      return addressBytes >= 0
          && bodyBytes() >= 0
          && left >= 0
          && bytes.getInt(addressAt + Short.BYTES + addressBytes) == left;
    }

    boolean durable() {
      return bytes.get(start) != 0;
    }

    int bodyBytes() {
      return bytes.getInt(start + 1 + Long.BYTES);
    }

    int entryCount() {
      return bytes.getInt(start + ENTRIES_AT - Integer.BYTES);
    }

    long list(int entry) {
      return bytes.getLong(at(entry));
    }

    long key(int entry) {
      return bytes.getLong(at(entry) + Long.BYTES);
    }

    int state(int entry) {
      return bytes.getInt(at(entry) + 2 * Long.BYTES);
    }

    /** Decodes the message, into a record that is in no list yet. */
    MessageRecord decode(Interner interner) {
      bytes.position(at(entryCount()));
      Address address = interner.address(take(bytes, bytes.getShort()));
      MessageProperties properties = interner.properties(take(bytes, bytes.getInt()));
      Message message = new Message(address, properties, take(bytes, bodyBytes()));
      return new MessageRecord(message, bytes.getLong(start + 1), durable());
    }

    private int at(int entry) {
      return start + ENTRIES_AT + entry * ENTRY_BYTES;
    }
  }
}
