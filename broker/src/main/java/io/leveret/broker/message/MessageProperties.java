package io.leveret.broker.message;

import java.time.Instant;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A message's AMQP properties. One pass validates them and extracts what every publish needs; the
 * other getters parse on demand, and return null for what is absent.
 */
public final class MessageProperties {
  /** What {@link #ttlMs} and {@link #priority} return for a message that has none. */
  public static final int ABSENT = -1;

  /** What {@link #ttlMs} returns for an expiration that is not a number of milliseconds. */
  public static final int INVALID = -2;

  private static final int KNOWN_FLAGS = 0xfffc;
  private static final int PERSISTENT = 2;
  private static final int MAX_TTL_DIGITS = 18;
  private static final byte[] CC = {'C', 'C'};
  private static final byte[] BCC = {'B', 'C', 'C'};

  public static final MessageProperties EMPTY = decode(new byte[2]);

  private final byte[] encoded;
  private final boolean persistent;
  private final boolean hasCopyHeaders;
  private final int priority;
  private final long ttlMs;

  private MessageProperties(
      byte[] encoded, boolean persistent, boolean hasCopyHeaders, int priority, long ttlMs) {
    this.encoded = encoded;
    this.persistent = persistent;
    this.hasCopyHeaders = hasCopyHeaders;
    this.priority = priority;
    this.ttlMs = ttlMs;
  }

  /**
   * Takes over the property flags and values of a content header.
   *
   * @throws MalformedDataException if they are not valid
   */
  public static MessageProperties decode(byte[] encoded) {
    Decoder in = new Decoder(encoded);
    boolean persistent = false;
    boolean hasCopyHeaders = false;
    int priority = ABSENT;
    long ttlMs = ABSENT;
    for (int flags = in.getShort() & KNOWN_FLAGS; flags != 0; ) {
      Property property = Property.firstOf(flags);
      flags ^= property.flag;
      switch (property) {
        case HEADERS -> hasCopyHeaders = validateHeaders(encoded, in);
        case DELIVERY_MODE -> persistent = in.getByte() == PERSISTENT;
        case PRIORITY -> priority = in.getByte();
        case EXPIRATION -> ttlMs = parseTtl(in.getShortString());
        default -> property.skip(in);
      }
    }
    if (in.hasMore()) {
      throw new MalformedDataException("the content header is longer than its properties");
    }
    return new MessageProperties(encoded, persistent, hasCopyHeaders, priority, ttlMs);
  }

  private static boolean validateHeaders(byte[] encoded, Decoder in) {
    int from = in.skip(in.getInt());
    FieldValues.validateTable(new Decoder(encoded, from, in.position()), 1);
    for (Decoder table = new Decoder(encoded, from, in.position()); table.hasMore(); ) {
      int start = table.skip(table.getByte());
      int end = table.position();
      if (Arrays.equals(encoded, start, end, CC, 0, CC.length)
          || Arrays.equals(encoded, start, end, BCC, 0, BCC.length)) {
        return true;
      }
      FieldValues.skip(table);
    }
    return false;
  }

  private static long parseTtl(String expiration) {
    try {
      long ttlMs = expiration.length() > MAX_TTL_DIGITS ? INVALID : Long.parseLong(expiration);
      return ttlMs < 0 ? INVALID : ttlMs;
    } catch (NumberFormatException e) {
      return INVALID;
    }
  }

  public static Builder builder() {
    return new Builder();
  }

  public Builder toBuilder() {
    Builder builder = new Builder();
    Decoder in = new Decoder(encoded);
    int flags = in.getShort();
    for (Property property : Property.ALL) {
      if (property.isIn(flags)) {
        int start = in.position();
        property.skip(in);
        builder.values.put(property, Arrays.copyOfRange(encoded, start, in.position()));
      }
    }
    return builder;
  }

  /** Returns the properties' own bytes, which must not be changed. */
  public byte[] encoded() {
    return encoded;
  }

  public boolean persistent() {
    return persistent;
  }

  /** Returns 0 to 255, or {@link #ABSENT}. */
  public int priority() {
    return priority;
  }

  /** Returns the expiration as a number, {@link #ABSENT} or {@link #INVALID}. */
  public long ttlMs() {
    return ttlMs;
  }

  /** Tells whether a CC or BCC header gives more routing keys. */
  public boolean hasCopyHeaders() {
    return hasCopyHeaders;
  }

  /** Returns the headers, which are empty if there are none. */
  public FieldTable headers() {
    Decoder value = find(Property.HEADERS);
    return value == null ? FieldTable.EMPTY : new FieldTable(value.getLongBytes());
  }

  public @Nullable Instant timestamp() {
    Decoder value = find(Property.TIMESTAMP);
    return value == null ? null : FieldValues.instant(value.getLong());
  }

  public @Nullable String contentType() {
    return text(Property.CONTENT_TYPE);
  }

  public @Nullable String contentEncoding() {
    return text(Property.CONTENT_ENCODING);
  }

  public @Nullable String correlationId() {
    return text(Property.CORRELATION_ID);
  }

  public @Nullable String replyTo() {
    return text(Property.REPLY_TO);
  }

  public @Nullable String expiration() {
    return text(Property.EXPIRATION);
  }

  public @Nullable String messageId() {
    return text(Property.MESSAGE_ID);
  }

  public @Nullable String type() {
    return text(Property.TYPE);
  }

  public @Nullable String userId() {
    return text(Property.USER_ID);
  }

  public @Nullable String appId() {
    return text(Property.APP_ID);
  }

  private @Nullable String text(Property property) {
    Decoder value = find(property);
    return value == null ? null : value.getShortString();
  }

  private @Nullable Decoder find(Property wanted) {
    int flags = (encoded[0] & 0xff) << 8 | (encoded[1] & 0xff);
    if (!wanted.isIn(flags)) {
      return null;
    }
    Decoder in = new Decoder(encoded, Short.BYTES, encoded.length);
    for (Property next; (next = Property.firstOf(flags)) != wanted; flags ^= next.flag) {
      next.skip(in);
    }
    return in;
  }

  /** Sets properties; null removes one. Text over 255 bytes is an IllegalArgumentException. */
  public static final class Builder {
    private final Map<Property, byte[]> values = new EnumMap<>(Property.class);

    private Builder() {}

    /** Sets the headers; an empty table removes them. */
    public Builder headers(FieldTable headers) {
      return set(Property.HEADERS, headers.isEmpty() ? null : new Encoder().putTable(headers));
    }

    public Builder persistent(boolean persistent) {
      values.put(Property.DELIVERY_MODE, new byte[] {(byte) (persistent ? PERSISTENT : 1)});
      return this;
    }

    public Builder priority(int priority) {
      values.put(Property.PRIORITY, new byte[] {(byte) priority});
      return this;
    }

    public Builder timestamp(@Nullable Instant time) {
      return set(
          Property.TIMESTAMP, time == null ? null : new Encoder().putLong(time.getEpochSecond()));
    }

    public Builder contentType(@Nullable String value) {
      return text(Property.CONTENT_TYPE, value);
    }

    public Builder contentEncoding(@Nullable String value) {
      return text(Property.CONTENT_ENCODING, value);
    }

    public Builder correlationId(@Nullable String value) {
      return text(Property.CORRELATION_ID, value);
    }

    public Builder replyTo(@Nullable String value) {
      return text(Property.REPLY_TO, value);
    }

    public Builder expiration(@Nullable String value) {
      return text(Property.EXPIRATION, value);
    }

    public Builder messageId(@Nullable String value) {
      return text(Property.MESSAGE_ID, value);
    }

    public Builder type(@Nullable String value) {
      return text(Property.TYPE, value);
    }

    public Builder userId(@Nullable String value) {
      return text(Property.USER_ID, value);
    }

    public Builder appId(@Nullable String value) {
      return text(Property.APP_ID, value);
    }

    public MessageProperties build() {
      int flags = 0;
      for (Property property : values.keySet()) {
        flags |= property.flag;
      }
      Encoder out = new Encoder().putShort(flags);
      values.values().forEach(out::putRaw);
      return decode(out.toBytes());
    }

    private Builder text(Property property, @Nullable String value) {
      return set(property, value == null ? null : new Encoder().putShortString(value));
    }

    private Builder set(Property property, @Nullable Encoder value) {
      if (value == null) {
        values.remove(property);
      } else {
        values.put(property, value.toBytes());
      }
      return this;
    }
  }
}
