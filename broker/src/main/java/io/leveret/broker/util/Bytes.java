package io.leveret.broker.util;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;

/** What {@link ByteBuffer} lacks. */
public final class Bytes {
  private Bytes() {}

  /** Reads so many bytes into an array of their own, which it allocates only if they are there. */
  public static byte[] take(ByteBuffer in, int length) {
    if (length < 0 || length > in.remaining()) {
      throw new BufferUnderflowException();
    }
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }
}
