package io.leveret.bench.wire;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/** One encoded publish, whose body starts with an id that changes with each use. */
public final class Publish {
  private static final int MAX_BODY_FRAME = Wire.FRAME_BYTES - 8;

  private final ByteBuffer frames;
  private final int idAt;

  /**
   * Encodes a message of random bytes.
   *
   * @param priority or -1 for none
   */
  public Publish(
      String exchange,
      String key,
      int size,
      boolean persistent,
      Map<String, ?> headers,
      int priority) {
    frames = ByteBuffer.allocate(size + 512 + 64 * headers.size());
    Frames.method(
        frames,
        60,
        40,
        out -> Frames.text(Frames.text(out.putShort((short) 0), exchange), key).put((byte) 0));
    Frames.frame(
        frames,
        2,
        1,
        out -> {
          out.putInt(60 << 16)
              .putLong(size)
              .putShort(
                  (short) (0x1000 | (headers.isEmpty() ? 0 : 0x2000) | (priority < 0 ? 0 : 0x800)));
          (headers.isEmpty() ? out : Frames.table(out, headers)).put((byte) (persistent ? 2 : 1));
          if (priority >= 0) {
            out.put((byte) priority);
          }
        });
    idAt = frames.position() + 7;
    byte[] body = new byte[size];
    ThreadLocalRandom.current().nextBytes(body);
    for (int at = 0; at < size; at += MAX_BODY_FRAME) {
      int from = at;
      Frames.frame(frames, 3, 1, out -> out.put(body, from, Math.min(MAX_BODY_FRAME, size - from)));
    }
  }

  public Publish(String exchange, String key, int size, boolean persistent) {
    this(exchange, key, size, persistent, Map.of(), -1);
  }

  public int length() {
    return frames.position();
  }

  public ByteBuffer writeTo(ByteBuffer out, long id) {
    int start = out.position();
    return out.put(frames.array(), 0, length()).putLong(start + idAt, id);
  }
}
