package io.leveret.broker.store.stream;

import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * The offset before which a stream's files may be gone. The journal has it before retention deletes
 * one, so a file that is missing from there on has been lost.
 */
public final class StreamStart {
  public static final String KEY = "start";

  private StreamStart() {}

  /** Returns the name of the definition that holds it. */
  public static String nameFor(long stream) {
    return "state/" + stream + "/" + KEY;
  }

  /** A stream that has dropped nothing has no such definition. */
  public static long decode(byte @Nullable [] bytes) {
    return bytes == null ? 0 : new Decoder(bytes).getLong();
  }

  public static byte[] encode(long offset) {
    return new Encoder().putLong(offset).toBytes();
  }
}
