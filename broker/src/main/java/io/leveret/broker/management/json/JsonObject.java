package io.leveret.broker.management.json;

import io.leveret.broker.message.FieldTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A JSON object, in the order of its fields. A getter takes null for absent, and throws
 * IllegalArgumentException for a field that it needs and lacks, or that has the wrong type.
 */
public final class JsonObject {
  private final Map<String, @Nullable Object> fields = new LinkedHashMap<>();

  public static JsonObject of(String name, @Nullable Object value) {
    return new JsonObject().put(name, value);
  }

  public JsonObject put(String name, @Nullable Object value) {
    fields.put(name, value);
    return this;
  }

  public JsonObject putIfPresent(String name, @Nullable Object value) {
    return value == null ? this : put(name, value);
  }

  public Map<String, @Nullable Object> fields() {
    return fields;
  }

  public @Nullable Object get(String name) {
    return fields.get(name);
  }

  /** Follows a path such as {@code message_stats.ack}. */
  public @Nullable Object at(String path) {
    Object value = this;
    for (String name : path.split("\\.", -1)) {
      value =
          value instanceof JsonObject object
              ? object.get(name)
              : value instanceof FieldTable table ? table.get(name) : null;
    }
    return value;
  }

  public boolean has(String name) {
    return get(name) != null;
  }

  public String text(String name) {
    return typed(name, String.class, "text");
  }

  public String text(String name, String otherwise) {
    return has(name) ? text(name) : otherwise;
  }

  public @Nullable String textOrNull(String name) {
    return has(name) ? text(name) : null;
  }

  /** Takes {@code "true"} and {@code "false"} too, as RabbitMQ does. */
  public boolean flag(String name, boolean otherwise) {
    if (get(name) instanceof String text && text.matches("true|false")) {
      return Boolean.parseBoolean(text);
    }
    return has(name) ? typed(name, Boolean.class, "true or false") : otherwise;
  }

  /** Takes digits in quotes too, as RabbitMQ does. */
  public long number(String name) {
    return get(name) instanceof String text && text.matches("-?\\d{1,18}")
        ? Long.parseLong(text)
        : typed(name, Long.class, "a whole number");
  }

  public int number(String name, int otherwise, int min, int max) {
    long value = has(name) ? number(name) : otherwise;
    if (value < min || value > max) {
      throw new IllegalArgumentException("'%s' must be from %d to %d".formatted(name, min, max));
    }
    return (int) value;
  }

  /** Gives an empty object for an absent one, and for {@code []}, which is how Erlang writes it. */
  public JsonObject object(String name) {
    return !has(name) || List.of().equals(get(name))
        ? new JsonObject()
        : typed(name, JsonObject.class, "an object");
  }

  public List<?> list(String name) {
    return has(name) ? typed(name, List.class, "a list") : List.of();
  }

  public List<JsonObject> objects(String name) {
    return listOf(name, JsonObject.class, "objects");
  }

  /** Reads a list of words, or one text with commas between them. */
  public List<String> words(String name) {
    List<String> words =
        get(name) instanceof String text
            ? List.of(text.split(",", -1))
            : listOf(name, String.class, "texts");
    return words.stream().map(String::strip).filter(word -> !word.isEmpty()).toList();
  }

  public FieldTable table(String name) {
    return object(name).toTable();
  }

  public FieldTable toTable() {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    fields.forEach((name, value) -> values.put(name, fieldValue(value)));
    return FieldTable.of(values);
  }

  private static @Nullable Object fieldValue(@Nullable Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(JsonObject::fieldValue).toList();
    }
    return value instanceof JsonObject object ? object.toTable() : value;
  }

  private <T> List<T> listOf(String name, Class<T> type, String expected) {
    if (!list(name).stream().allMatch(type::isInstance)) {
      throw new IllegalArgumentException("'%s' must be a list of %s".formatted(name, expected));
    }
    return list(name).stream().map(type::cast).toList();
  }

  private <T> T typed(String name, Class<T> type, String expected) {
    Object value = get(name);
    if (!type.isInstance(value)) {
      throw new IllegalArgumentException(
          "'" + name + (value == null ? "' is missing" : "' must be " + expected));
    }
    return type.cast(value);
  }

  @Override
  public String toString() {
    return Json.text(this);
  }
}
