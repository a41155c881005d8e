package io.leveret.broker.message;

import java.util.Arrays;

/**
 * Decodes addresses and properties, and hands back the previous one when its bytes come again. A
 * run of similar messages then shares one validated copy. For one thread.
 */
public final class Interner {
  /** Each idle channel keeps its last properties, outside the memory budget. */
  public static final int MAX_KEPT_BYTES = 2 << 10;

  private Address address = Address.of("", "");
  private MessageProperties properties = MessageProperties.EMPTY;

  public Address address(byte[] encoded) {
    if (!Arrays.equals(encoded, address.encoded())) {
      address = Address.decode(encoded);
    }
    return address;
  }

  public MessageProperties properties(byte[] encoded) {
    if (encoded.length > MAX_KEPT_BYTES) {
      return MessageProperties.decode(encoded);
    }
    if (!Arrays.equals(encoded, properties.encoded())) {
      properties = MessageProperties.decode(encoded);
    }
    return properties;
  }
}
