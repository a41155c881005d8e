package io.leveret.broker.message;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Where a message was published: an exchange and a routing key. A session remembers the route of
 * the address it used last, so reuse one instance for a run of messages.
 */
public final class Address {
  private final String exchange;
  private final String routingKey;
  private final byte[] encoded;

  private Address(String exchange, String routingKey, byte[] encoded) {
    this.exchange = exchange;
    this.routingKey = routingKey;
    this.encoded = encoded;
  }

  /**
   * Names an exchange, or the default one by the empty string, and a routing key.
   *
   * @throws IllegalArgumentException if either is over 255 bytes long
   */
  public static Address of(String exchange, String routingKey) {
    byte[] encoded = new Encoder().putShortString(exchange).putShortString(routingKey).toBytes();
    return new Address(exchange, routingKey, encoded);
  }

  /**
   * Takes over two short strings, as {@code basic.publish} carries them.
   *
   * @throws MalformedDataException if they are not that
   */
  public static Address decode(byte[] encoded) {
    Decoder in = new Decoder(encoded);
    Address address = new Address(in.getShortString(), in.getShortString(), encoded);
    if (in.hasMore()) {
      throw new MalformedDataException("there are bytes after the routing key");
    }
    return address;
  }

  /** Returns the same routing key, byte for byte, at another exchange. */
  public Address at(String otherExchange) {
    return decode(
        new Encoder()
            .putShortString(otherExchange)
            .putRaw(encoded, 1 + (encoded[0] & 0xff), encoded.length)
            .toBytes());
  }

  public String exchange() {
    return exchange;
  }

  public String routingKey() {
    return routingKey;
  }

  /** Returns the address's own bytes, which must not be changed. */
  public byte[] encoded() {
    return encoded;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Address address && Arrays.equals(encoded, address.encoded);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(encoded);
  }

  @Override
  public String toString() {
    return "exchange '" + exchange + "', routing key '" + routingKey + "'";
  }
}
