package io.leveret.broker.shovel;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.util.Text;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Reads a definition's keys. A refusal never quotes a value, which may hold a password. */
final class Fields {
  /** The keys that had no prefix before RabbitMQ 3.7, and are still taken without. */
  private static final Set<String> ONCE_BARE =
      Set.of(
          "src-prefetch-count",
          "src-delete-after",
          "dest-add-forward-headers",
          "dest-add-timestamp-header",
          "dest-publish-properties");

  private final Map<String, @Nullable Object> values;
  private final Set<String> read = new HashSet<>();

  Fields(FieldTable table) {
    this.values = table.toMap();
  }

  @Nullable Object get(String key) {
    String bare = ONCE_BARE.contains(key) ? key.substring(key.indexOf('-') + 1) : key;
    read.add(key);
    read.add(bare);
    return values.getOrDefault(key, values.get(bare));
  }

  /** Reads a name, which AMQP limits in length. */
  @Nullable String name(String key) {
    String name = typed(key, String.class, "text");
    if (name != null && name.getBytes(UTF_8).length > Encoder.MAX_SHORT_STRING) {
      throw mustBe(key, "at most 255 bytes long");
    }
    return name;
  }

  String oneOf(String key, String... choices) {
    String chosen = name(key);
    if (chosen != null && !List.of(choices).contains(chosen)) {
      throw mustBe(key, "one of " + List.of(choices));
    }
    return chosen == null ? choices[0] : chosen;
  }

  boolean flag(String key) {
    return Boolean.TRUE.equals(typed(key, Boolean.class, "true or false"));
  }

  long number(String key, long otherwise, long max) {
    Long number = typed(key, Long.class, "a whole number");
    if (number != null && (number < 0 || number > max)) {
      throw mustBe(key, "from 0 to " + max);
    }
    return number == null ? otherwise : number;
  }

  /** Takes {@code []} too, which is how Erlang writes an empty one. */
  FieldTable table(String key) {
    FieldTable table =
        List.of().equals(get(key)) ? null : typed(key, FieldTable.class, "an object");
    return table == null ? FieldTable.EMPTY : table;
  }

  List<String> texts(String key) {
    Object value = get(key);
    List<?> all = value instanceof List<?> list ? list : value == null ? List.of() : List.of(value);
    if (all.isEmpty() || !all.stream().allMatch(String.class::isInstance)) {
      throw mustBe(key, "given, as text or a list of texts");
    }
    return all.stream().map(String.class::cast).toList();
  }

  void checkAllRead() {
    Set<String> unknown = new TreeSet<>(values.keySet());
    unknown.removeAll(read);
    if (!unknown.isEmpty()) {
      throw new UnsupportedShovelException(Text.printable("a shovel has no keys " + unknown));
    }
  }

  static IllegalArgumentException mustBe(String key, String what) {
    return new IllegalArgumentException("'" + key + "' must be " + what);
  }

  private <T> @Nullable T typed(String key, Class<T> type, String expected) {
    Object value = get(key);
    if (value != null && !type.isInstance(value)) {
      throw mustBe(key, expected);
    }
    return type.cast(value);
  }
}
