package io.leveret.broker.differential;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.MessageProperties;
import io.leveret.broker.testing.RawClient;
import java.util.Arrays;
import java.util.List;

/**
 * What a client says in one step, the same bytes to both brokers.
 *
 * @param declares the queues whose state is compared from now on
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Operation(int channel, Method method, String text, byte[] frames, List<String> declares) {
  static Operation of(int channel, Method method, Object... fields) {
    return new Operation(
        channel,
        method,
        Arrays.toString(fields),
        RawClient.method(channel, method, fields),
        method == Method.QUEUE_DECLARE && !fields[1].equals("")
            ? List.of((String) fields[1])
            : List.of());
  }

  Operation withContent(MessageProperties properties, String body) {
    byte[] bytes = body.getBytes(UTF_8);
    return new Operation(
        channel,
        method,
        text + " " + Side.describe(properties) + " " + body,
        RawClient.join(
            frames,
            RawClient.header(channel, bytes.length, properties.encoded()),
            bytes.length == 0 ? bytes : RawClient.frame(RawClient.BODY, channel, bytes)),
        declares);
  }

  @Override
  public String toString() {
    return channel + ": " + method + " " + text;
  }
}
