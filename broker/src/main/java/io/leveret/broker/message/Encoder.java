package io.leveret.broker.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** Builds a byte array from AMQP's primitive types. For one thread. */
public final class Encoder {
  /** The most bytes in a short string, and so in a name or a routing key. */
  public static final int MAX_SHORT_STRING = 255;

  private ByteBuffer buffer;

  public Encoder() {
    this(64);
  }

  /** Starts with room for so many bytes. */
  public Encoder(int bytes) {
    buffer = ByteBuffer.allocate(bytes);
  }

  public Encoder putByte(int value) {
    room(Byte.BYTES).put((byte) value);
    return this;
  }

  public Encoder putBoolean(boolean value) {
    return putByte(value ? 1 : 0);
  }

  /** Appends a constant's place in its enum, whose order both sides must agree on. */
  @SuppressWarnings("EnumOrdinal") // The cluster protocol's version covers the orders.
  public Encoder putEnum(Enum<?> constant) {
    return putByte(constant.ordinal());
  }

  public Encoder putShort(int value) {
    room(Short.BYTES).putShort((short) value);
    return this;
  }

  public Encoder putInt(int value) {
    room(Integer.BYTES).putInt(value);
    return this;
  }

  public Encoder putLong(long value) {
    room(Long.BYTES).putLong(value);
    return this;
  }

  /** Appends bytes as they are, with no length. */
  public Encoder putRaw(byte[] bytes, int from, int to) {
    room(to - from).put(bytes, from, to - from);
    return this;
  }

  public Encoder putRaw(byte[] bytes) {
    return putRaw(bytes, 0, bytes.length);
  }

  public Encoder putLongBytes(byte[] bytes) {
    return putInt(bytes.length).putRaw(bytes);
  }

  public Encoder putLongString(String text) {
    return putLongBytes(text.getBytes(UTF_8));
  }

  /**
   * Appends a one-byte length and the text.
   *
   * @throws IllegalArgumentException if the text is over {@value #MAX_SHORT_STRING} bytes in UTF-8
   */
  public Encoder putShortString(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    if (bytes.length > MAX_SHORT_STRING) {
      throw new IllegalArgumentException(
          "'%.40s...' is %d bytes long, and AMQP allows %d here"
              .formatted(text, bytes.length, MAX_SHORT_STRING));
    }
    return putByte(bytes.length).putRaw(bytes);
  }

  public Encoder putTable(FieldTable table) {
    return putLongBytes(table.encoded());
  }

  public Encoder putMessage(Message message) {
    return putLongBytes(message.address().encoded())
        .putLongBytes(message.properties().encoded())
        .putLongBytes(message.body());
  }

  public int size() {
    return buffer.position();
  }

  /** Returns what has been appended so far, without copying it. */
  public ByteBuffer view() {
    return buffer.slice(0, buffer.position());
  }

  public byte[] toBytes() {
    return Arrays.copyOf(buffer.array(), buffer.position());
  }

  private ByteBuffer room(int bytes) {
    if (buffer.remaining() < bytes) {
      int capacity = Math.max(2 * buffer.capacity(), buffer.position() + bytes);
      buffer = ByteBuffer.allocate(capacity).put(buffer.flip());
    }
    return buffer;
  }
}
