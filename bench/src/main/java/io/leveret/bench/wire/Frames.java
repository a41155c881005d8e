package io.leveret.bench.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.Consumer;

/** Encodes frames for channel 1. */
public final class Frames {
  private Frames() {}

  public static int id(int classId, int methodId) {
    return classId << 16 | methodId;
  }

  public static void frame(ByteBuffer out, int type, int channel, Consumer<ByteBuffer> payload) {
    int start = out.put((byte) type).putShort((short) channel).putInt(0).position();
    payload.accept(out);
    out.putInt(start - 4, out.position() - start).put((byte) 0xCE);
  }

  public static void method(
      ByteBuffer out, int classId, int methodId, Consumer<ByteBuffer> fields) {
    frame(out, 1, 1, bytes -> fields.accept(bytes.putInt(id(classId, methodId))));
  }

  public static void ack(ByteBuffer out, long tag, boolean multiple) {
    out.put((byte) 1)
        .putShort((short) 1)
        .putInt(13)
        .putInt(id(60, 80))
        .putLong(tag)
        .put((byte) (multiple ? 1 : 0))
        .put((byte) 0xCE);
  }

  public static ByteBuffer text(ByteBuffer out, String value) {
    return out.put((byte) value.length()).put(value.getBytes(UTF_8));
  }

  /** Writes a table of strings and integers. */
  public static ByteBuffer table(ByteBuffer out, Map<String, ?> entries) {
    int start = out.putInt(0).position();
    entries.forEach(
        (name, value) -> {
          if (value instanceof Integer number) {
            text(out, name).put((byte) 'I').putInt(number);
          } else {
            text(out, name)
                .put((byte) 'S')
                .putInt(value.toString().length())
                .put(value.toString().getBytes(UTF_8));
          }
        });
    return out.putInt(start - 4, out.position() - start);
  }
}
