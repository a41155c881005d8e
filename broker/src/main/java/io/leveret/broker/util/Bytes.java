package io.leveret.broker.util;

import java.nio.ByteBuffer;

/** What {@link ByteBuffer} lacks. */
public final class Bytes {
  private Bytes() {}

  /** Reads so many bytes into an array of their own. */
  public static byte[] take(ByteBuffer in, int length) {
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }
}
