package io.leveret.broker.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An AMQP field table: headers or arguments. It keeps its encoding, so entries pass through the
 * broker with their exact types.
 *
 * <p>A value is null, or a Boolean, Byte, Short, Integer, Long, Float, Double, BigDecimal, String,
 * byte[], Instant (whole seconds), FieldTable or a List of those. Unsigned numbers read as the next
 * wider type.
 */
public final class FieldTable {
  public static final FieldTable EMPTY = new FieldTable(new byte[0]);

  private final byte[] encoded;

  FieldTable(byte[] validated) {
    this.encoded = validated;
  }

  /**
   * Takes over the encoded entries, which come without the table's length.
   *
   * @throws MalformedDataException if they are not valid
   */
  public static FieldTable decode(byte[] entries) {
    FieldValues.validateTable(new Decoder(entries), 1);
    return new FieldTable(entries);
  }

  public static FieldTable of(Map<String, ? extends @Nullable Object> entries) {
    Encoder out = new Encoder();
    entries.forEach((name, value) -> FieldValues.write(out.putShortString(name), value));
    return new FieldTable(out.toBytes());
  }

  /** Returns the entries' own bytes, which must not be changed. */
  public byte[] encoded() {
    return encoded;
  }

  public boolean isEmpty() {
    return encoded.length == 0;
  }

  public boolean contains(String name) {
    return find(name) != null;
  }

  /** Returns the first value of that name, or null if it is absent or void. */
  public @Nullable Object get(String name) {
    Decoder value = find(name);
    return value == null ? null : FieldValues.read(value);
  }

  /** Returns the letter that gives the value's type on the wire, or 0 if it is absent. */
  public char typeOf(String name) {
    Decoder value = find(name);
    return value == null ? 0 : (char) value.getByte();
  }

  /** Returns a copy of the entries, in their order. */
  public Map<String, @Nullable Object> toMap() {
    Map<String, @Nullable Object> entries = new LinkedHashMap<>();
    for (Decoder in = new Decoder(encoded); in.hasMore(); ) {
      String name = in.getShortString();
      Object value = FieldValues.read(in);
      if (!entries.containsKey(name)) {
        entries.put(name, value);
      }
    }
    return entries;
  }

  public FieldTable with(String name, @Nullable Object value) {
    Encoder out = allBut(name).putShortString(name);
    FieldValues.write(out, value);
    return new FieldTable(out.toBytes());
  }

  public FieldTable without(String name) {
    return new FieldTable(allBut(name).toBytes());
  }

  /** Returns the same entries in a fixed order, for comparing tables whose order means nothing. */
  public FieldTable sorted() {
    List<byte[]> entries = new ArrayList<>();
    for (Decoder in = new Decoder(encoded); in.hasMore(); ) {
      int start = in.position();
      in.skip(in.getByte());
      FieldValues.skip(in);
      entries.add(Arrays.copyOfRange(encoded, start, in.position()));
    }
    entries.sort(Arrays::compare);
    Encoder out = new Encoder();
    entries.forEach(out::putRaw);
    return new FieldTable(out.toBytes());
  }

  private @Nullable Decoder find(String name) {
    byte[] wanted = name.getBytes(UTF_8);
    for (Decoder in = new Decoder(encoded); in.hasMore(); FieldValues.skip(in)) {
      if (in.shortStringEquals(wanted)) {
        return in;
      }
    }
    return null;
  }

  private Encoder allBut(String name) {
    byte[] unwanted = name.getBytes(UTF_8);
    Encoder out = new Encoder();
    for (Decoder in = new Decoder(encoded); in.hasMore(); ) {
      int start = in.position();
      boolean dropped = in.shortStringEquals(unwanted);
      FieldValues.skip(in);
      if (!dropped) {
        out.putRaw(encoded, start, in.position());
      }
    }
    return out;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof FieldTable table && Arrays.equals(encoded, table.encoded);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(encoded);
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    FieldValues.show(new Decoder(encoded), true, text);
    return text.toString();
  }
}
