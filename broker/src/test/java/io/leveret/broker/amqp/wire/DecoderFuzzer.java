package io.leveret.broker.amqp.wire;

import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.MalformedDataException;
import io.leveret.broker.message.MessageProperties;
import java.util.Arrays;
import java.util.List;

/**
 * Feeds any bytes to the frame, properties and table decoders. They must decode them or refuse
 * them, and what they accept must be readable. {@code bench/suites/fuzz} runs it under Jazzer.
 */
public final class DecoderFuzzer {
  private DecoderFuzzer() {}

  public static void fuzzerTestOneInput(byte[] data) {
    table(data);
    properties(data);
    List<String> whole = FrameLog.read(data, data.length);
    List<String> split = FrameLog.read(data, 1 + data.length % 7);
    check(whole.equals(split), "frames depend on how the stream is split");
  }

  static void table(byte[] data) {
    FieldTable table;
    try {
      table = FieldTable.decode(data);
    } catch (MalformedDataException refused) {
      return;
    }
    check(
        table.toString() != null && table.sorted().toMap().keySet().equals(table.toMap().keySet()),
        "sorting changes the names");
    check(
        "v".equals(FieldTable.decode(table.with("k", "v").encoded()).get("k")),
        "an added entry is lost");
    check(!table.without("k").contains("k"), "a removed entry stays");
  }

  static void properties(byte[] data) {
    MessageProperties properties;
    try {
      properties = MessageProperties.decode(data);
    } catch (MalformedDataException refused) {
      return;
    }
    table(properties.headers().encoded());
    check(values(properties).equals(values(properties.toBuilder().build())), "a copy differs");
  }

  private static List<Object> values(MessageProperties of) {
    return Arrays.asList(
        of.headers(),
        of.persistent(),
        of.priority(),
        of.ttlMs(),
        of.timestamp(),
        of.contentType(),
        of.contentEncoding(),
        of.correlationId(),
        of.replyTo(),
        of.expiration(),
        of.messageId(),
        of.type(),
        of.userId(),
        of.appId());
  }

  private static void check(boolean holds, String fault) {
    if (!holds) {
      throw new AssertionError(fault);
    }
  }
}
