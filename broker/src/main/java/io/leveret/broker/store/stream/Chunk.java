package io.leveret.broker.store.stream;

import static io.leveret.broker.util.Bytes.take;

import io.leveret.broker.message.Address;
import io.leveret.broker.message.Interner;
import io.leveret.broker.message.MalformedDataException;
import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The header of a run of messages that were written together, and the layout of the run.
 *
 * @param bytes the length of the whole chunk
 */
record Chunk(int bytes, long firstOffset, int count, long lastTimeMs) {
  static final int HEADER_BYTES = 28;
  private static final int CHECKED_FROM = Integer.BYTES;
  private static final int MESSAGE_PREFIX_BYTES = Long.BYTES + Short.BYTES + 2 * Integer.BYTES;

  /** A chunk, decoded. */
  record Content(Chunk header, List<StreamMessage> messages) {}

  static int sizeOf(Message message) {
    return MESSAGE_PREFIX_BYTES + message.size();
  }

  static ByteBuffer encode(List<StreamMessage> messages) {
    int bytes = HEADER_BYTES + messages.stream().mapToInt(each -> sizeOf(each.message())).sum();
    ByteBuffer out = ByteBuffer.allocate(bytes).putInt(0).putInt(bytes);
    out.putLong(messages.get(0).offset())
        .putInt(messages.size())
        .putLong(messages.get(messages.size() - 1).timeMs());
    for (StreamMessage each : messages) {
      byte[] address = each.message().address().encoded();
      byte[] properties = each.message().properties().encoded();
      out.putLong(each.timeMs()).putShort((short) address.length).put(address);
      out.putInt(properties.length)
          .put(properties)
          .putInt(each.message().body().length)
          .put(each.message().body());
    }
    return out.putInt(0, checksum(out, CHECKED_FROM, bytes)).flip();
  }

  /** Reads the header at the start of a buffer. Nothing vouches for it until {@link #decode}. */
  static Chunk header(ByteBuffer in) {
    return new Chunk(in.getInt(4), in.getLong(8), in.getInt(16), in.getLong(20));
  }

  long nextOffset() {
    return firstOffset + count;
  }

  boolean isPlausible(long bytesLeft) {
    return bytes >= HEADER_BYTES
        && bytes <= bytesLeft
        && count > 0
        && count <= (bytes - HEADER_BYTES) / MESSAGE_PREFIX_BYTES;
  }

  /** Returns the messages of a plausible chunk, or null if it is damaged. */
  @Nullable List<StreamMessage> decode(ByteBuffer whole, Interner interner) {
    if (whole.getInt(0) != checksum(whole, CHECKED_FROM, bytes)) {
      return null;
    }
    try {
      List<StreamMessage> messages = messages(whole, interner);
      return whole.hasRemaining() ? null : messages;
    } catch (BufferUnderflowException | MalformedDataException e) {
      return null;
    }
  }

  private List<StreamMessage> messages(ByteBuffer whole, Interner interner) {
    List<StreamMessage> messages = new ArrayList<>(count);
    whole.position(HEADER_BYTES);
    for (long offset = firstOffset; offset < nextOffset(); offset++) {
      long timeMs = whole.getLong();
      Address address = interner.address(take(whole, whole.getShort()));
      MessageProperties properties = interner.properties(take(whole, whole.getInt()));
      messages.add(
          new StreamMessage(
              offset, timeMs, new Message(address, properties, take(whole, whole.getInt()))));
    }
    return messages;
  }

  static int checksum(ByteBuffer bytes, int from, int to) {
    CRC32C crc = new CRC32C();
    crc.update(bytes.slice(from, to - from));
    return (int) crc.getValue();
  }
}
