package io.leveret.broker.store.stream;

import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;

/**
 * Where a stream ends. The journal keeps it, and the messages that come after it, so whatever the
 * files hold beyond it may be torn and is simply written again.
 *
 * @param tailOffset the first offset of the last segment
 * @param tailBytes where the chunks of the last segment end, or 0 if there is no segment yet
 */
public record Checkpoint(long nextOffset, long tailOffset, long tailBytes, long lastTimeMs) {
  public static final String KEY = "checkpoint";
  public static final Checkpoint EMPTY = new Checkpoint(0, 0, 0, 0);

  /** Returns the name of the definition that holds a stream's checkpoint. */
  public static String nameFor(long stream) {
    return "state/" + stream + "/" + KEY;
  }

  public static Checkpoint decode(byte[] bytes) {
    Decoder in = new Decoder(bytes);
    return new Checkpoint(in.getLong(), in.getLong(), in.getLong(), in.getLong());
  }

  public byte[] encode() {
    return new Encoder()
        .putLong(nextOffset)
        .putLong(tailOffset)
        .putLong(tailBytes)
        .putLong(lastTimeMs)
        .toBytes();
  }
}
