package io.leveret.broker.amqp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.MessageProperties;
import io.leveret.broker.testing.RawClient;
import java.io.ByteArrayInputStream;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Turns any bytes into methods whose fields are plausible, extreme or of the wrong type. */
final class Babble {
  static final List<String> QUEUES = List.of("q", "r", "s");
  static final List<String> EXCHANGES = List.of("x", "y");

  /**
   * A method and a letter for each field: queue, exchange, kind of exchange, word, table, bits,
   * short, int, long, the id of a request, and bytes.
   */
  private record Form(Method method, String fields) {}

  private static final List<Form> FORMS =
      List.of(
          new Form(Method.BASIC_PUBLISH, "sxwb"),
          new Form(Method.BASIC_PUBLISH, "s-qb"),
          new Form(Method.QUEUE_DECLARE, "sqbt"),
          new Form(Method.QUEUE_DECLARE, "sqdt"),
          new Form(Method.QUEUE_BIND, "sqxwbt"),
          new Form(Method.QUEUE_UNBIND, "sqxwt"),
          new Form(Method.QUEUE_PURGE, "sqb"),
          new Form(Method.QUEUE_DELETE, "sqb"),
          new Form(Method.EXCHANGE_DECLARE, "sxkdt"),
          new Form(Method.EXCHANGE_BIND, "sxxwbt"),
          new Form(Method.EXCHANGE_DELETE, "sxb"),
          new Form(Method.BASIC_QOS, "0sb"),
          new Form(Method.BASIC_CONSUME, "sqwbt"),
          new Form(Method.BASIC_CANCEL, "wb"),
          new Form(Method.BASIC_GET, "sqb"),
          new Form(Method.BASIC_ACK, "lb"),
          new Form(Method.BASIC_NACK, "lb"),
          new Form(Method.BASIC_RECOVER, "b"),
          new Form(Method.CONFIRM_SELECT, "b"),
          new Form(Method.TX_SELECT, ""),
          new Form(Method.TX_COMMIT, ""),
          new Form(Method.TX_ROLLBACK, ""),
          new Form(Method.JMS_INSPECT, "lq"),
          new Form(Method.JMS_ALLOW, "l"),
          new Form(Method.JMS_EXPECT, "ll"),
          new Form(Method.JMS_SUBSCRIBE, "liqbbitbilll"),
          new Form(Method.JMS_CREDIT, "liii"),
          new Form(Method.JMS_DRAIN, "li"),
          new Form(Method.JMS_RECALL, "lil"),
          new Form(Method.JMS_CANCEL, "li"),
          new Form(Method.JMS_SETTLE, "lbl"),
          new Form(Method.JMS_EXPLAIN, "lly"),
          new Form(Method.JMS_BEGIN, "lu"),
          new Form(Method.JMS_ENLIST, "lu"),
          new Form(Method.JMS_PREPARE, "luliyy"),
          new Form(Method.JMS_COMMIT, "lul"),
          new Form(Method.JMS_ROLLBACK, "lu"),
          new Form(Method.JMS_RECOVER, "l"),
          new Form(Method.JMS_RESOLVE, "liyyb"));
  private static final List<String> KINDS =
      words(
          "direct fanout topic headers x-consistent-hash x-delayed-message x-message-deduplication");
  private static final List<String> WORDS =
      words(
          "q x 1 # *.# a.b 7D first next quorum stream topic any all reject-publish reject-publish-dlx"
              + " at-least-once a>1 -1 99999999999999999999 amq.rabbitmq.reply-to");
  private static final List<String> KEYS =
      words(
          "alternate-exchange hash-header CC BCC JMSXGroupID x-cache-size x-cache-ttl"
              + " x-consumer-timeout x-dead-letter-exchange x-dead-letter-routing-key"
              + " x-dead-letter-strategy x-death x-deduplication-header x-delay x-delayed-retry-max"
              + " x-delayed-retry-min x-delayed-retry-type x-delayed-type x-delivery-count"
              + " x-delivery-limit x-expires x-fetch-ahead x-jms-priority x-match x-max-age"
              + " x-max-length x-max-length-bytes x-max-priority x-message-deduplication"
              + " x-message-groups x-message-ttl x-overflow x-place x-priority x-queue-type x-selector"
              + " x-single-active-consumer x-stream-filter x-stream-filter-value"
              + " x-stream-max-segment-size-bytes x-stream-offset");
  private static final List<Long> NUMBERS =
      List.of(0L, 1L, 1L, 1L, 2L, 3L, -1L, 0x7fffffffL, 1L << 31, Long.MAX_VALUE, Long.MIN_VALUE);

  private final ByteArrayInputStream choices;

  Babble(byte[] choices) {
    this.choices = new ByteArrayInputStream(choices);
  }

  boolean hasMore() {
    return choices.available() > 0;
  }

  /** Returns the frames of a method on channel 1. */
  byte[] next() {
    Form form = oneOf(FORMS);
    Encoder out = new Encoder().putInt(form.method.id());
    form.fields.chars().forEach(field -> put(field, out));
    byte[] method = RawClient.frame(RawClient.METHOD, 1, sometimesDamaged(out.toBytes()));
    if (form.method != Method.BASIC_PUBLISH) {
      return method;
    }
    MessageProperties properties =
        MessageProperties.builder()
            .headers(table(2))
            .persistent(below(2) == 0)
            .priority(below(256))
            .expiration(below(4) == 1 ? oneOf(WORDS) : null)
            .replyTo(below(4) == 1 ? oneOf(WORDS) : null)
            .build();
    return RawClient.join(
        method,
        RawClient.header(1, 1, sometimesDamaged(properties.encoded())),
        RawClient.frame(RawClient.BODY, 1, new byte[1]));
  }

  private void put(int field, Encoder out) {
    switch (field) {
      case 'q' -> out.putShortString(oneOf(QUEUES));
      case 'x' -> out.putShortString(oneOf(EXCHANGES));
      case '-' -> out.putShortString("");
      case 'k' -> out.putShortString(oneOf(KINDS));
      case 'w' -> out.putShortString(oneOf(WORDS));
      case 't' -> out.putTable(table(2));
      case 'b' -> out.putByte(below(8) == 7 ? below(32) : below(2));
      case 'd' -> out.putByte(2); // Durable.
      case 's' -> out.putShort(below(3));
      case '0' -> out.putInt(0);
      case 'i' -> out.putInt(oneOf(NUMBERS).intValue());
      case 'l' -> out.putLong(oneOf(NUMBERS));
      case 'u' -> out.putLong(0).putLong(below(2));
      default -> out.putLongBytes(oneOf(WORDS).getBytes(UTF_8));
    }
  }

  private FieldTable table(int depth) {
    Map<String, Object> entries = new HashMap<>();
    for (int left = below(3); left > 0; left--) {
      entries.put(oneOf(KEYS), value(depth));
    }
    return FieldTable.of(entries);
  }

  private Object value(int depth) {
    return switch (below(depth == 0 ? 10 : 13)) {
      case 0, 1, 2 -> oneOf(NUMBERS);
      case 3, 4, 5 -> oneOf(WORDS);
      case 6 -> below(2) == 0;
      case 7 -> oneOf(List.<Object>of(Double.NaN, -1.5f, BigDecimal.TEN, new byte[] {-1}));
      case 8 -> Instant.ofEpochSecond(oneOf(NUMBERS) / 1000);
      case 9 -> null;
      case 10 -> table(depth - 1);
      default -> Arrays.asList(value(depth - 1), table(depth - 1));
    };
  }

  private byte[] sometimesDamaged(byte[] bytes) {
    int damage = below(64);
    if (damage == 1) {
      bytes[below(bytes.length)] = (byte) below(256);
    }
    return damage == 2 ? Arrays.copyOf(bytes, below(bytes.length)) : bytes;
  }

  private <T> T oneOf(List<T> all) {
    return all.get(below(all.size()));
  }

  private int below(int bound) {
    return Math.max(0, choices.read()) % bound;
  }

  private static List<String> words(String text) {
    return List.of(text.split(" ", -1));
  }
}
