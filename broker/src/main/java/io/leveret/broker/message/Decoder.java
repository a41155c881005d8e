package io.leveret.broker.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Reads AMQP's primitive types from a byte array. Every length is checked against what is there
 * before anything is allocated, and a shortfall is a {@link MalformedDataException}. For one
 * thread.
 */
public final class Decoder {
  private final byte[] bytes;
  private final int end;
  private int position;

  public Decoder(byte[] bytes) {
    this(bytes, 0, bytes.length);
  }

  /** Reads what remains in a heap buffer. */
  public Decoder(ByteBuffer bytes) {
    this(
        bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.arrayOffset() + bytes.limit());
  }

  Decoder(byte[] bytes, int from, int to) {
    this.bytes = bytes;
    this.position = from;
    this.end = to;
  }

  public boolean hasMore() {
    return position < end;
  }

  /** Reads an unsigned byte. */
  public int getByte() {
    return bytes[skip(1)] & 0xff;
  }

  public boolean getBoolean() {
    return getByte() != 0;
  }

  public <E extends Enum<E>> E getEnum(E[] constants) {
    int place = getByte();
    if (place >= constants.length) {
      throw new MalformedDataException("there is no constant " + place);
    }
    return constants[place];
  }

  /** Reads an unsigned short. */
  public int getShort() {
    return getByte() << 8 | getByte();
  }

  public int getInt() {
    return getShort() << 16 | getShort();
  }

  public long getLong() {
    return (long) getInt() << 32 | Integer.toUnsignedLong(getInt());
  }

  public String getShortString() {
    return text(getByte());
  }

  /** Reads a short string that must be valid UTF-8, so that it can be written back as it came. */
  public String getName() {
    int length = getByte();
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, skip(length), length)).toString();
    } catch (CharacterCodingException e) {
      throw new MalformedDataException("Malformed UTF-8 in shortstr");
    }
  }

  public String getLongString() {
    return text(getInt());
  }

  public byte[] getLongBytes() {
    return Arrays.copyOfRange(bytes, skip(getInt()), position);
  }

  /** Reads an unsigned four-byte count, and so many items. */
  public <T> List<T> getList(Function<Decoder, T> item) {
    return Stream.generate(() -> item.apply(this)).limit(Integer.toUnsignedLong(getInt())).toList();
  }

  public FieldTable getTable() {
    return FieldTable.decode(getLongBytes());
  }

  public Message getMessage(Interner interner) {
    return new Message(
        interner.address(getLongBytes()), interner.properties(getLongBytes()), getLongBytes());
  }

  int position() {
    return position;
  }

  /** Steps over a four-byte length and what it covers, and returns a decoder for that part. */
  public Decoder nested() {
    return new Decoder(bytes, skip(getInt()), position);
  }

  /** Steps over a short string, and tells whether it holds these bytes. */
  boolean shortStringEquals(byte[] expected) {
    return Arrays.equals(bytes, skip(getByte()), position, expected, 0, expected.length);
  }

  /** Steps over some bytes, and returns where they start. */
  int skip(int length) {
    if (length < 0 || length > end - position) {
      throw new MalformedDataException("a field runs past the end of its data");
    }
    position += length;
    return position - length;
  }

  private String text(int length) {
    return new String(bytes, skip(length), length, UTF_8);
  }
}
