package io.leveret.broker.management.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.leveret.broker.message.FieldTable;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes JSON. It uses Jackson's streaming core alone, which is small and starts fast.
 */
public final class Json {
  private static final JsonFactory FACTORY =
      new JsonFactory().enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);
  private static final Pattern NOT_ASCII = Pattern.compile("[^ -~]");
  private static final int MAX_DEPTH = 48;

  private final JsonParser parser;
  private final int maxValues;
  private int values;

  private Json(JsonParser parser, int maxValues) {
    this.parser = parser;
    this.maxValues = maxValues;
  }

  /**
   * Reads a {@link JsonObject}, List, String, Long, Double, Boolean or null.
   *
   * @param maxValues bounds the heap, as small values take far more of it than their text
   * @throws IllegalArgumentException with the line and column of the fault
   */
  public static @Nullable Object parse(byte[] text, int maxValues) {
    try (JsonParser parser = FACTORY.createParser(text)) {
      Object value = new Json(parser, maxValues).read(parser.nextToken(), 0);
      if (parser.nextToken() != null) {
        throw new JsonParseException(parser, "More follows the end of the value");
      }
      return value;
    } catch (JsonProcessingException e) {
      JsonLocation at = e.getLocation();
      // Jackson quotes a stray word, which may be a password that has lost its quotes.
      String why =
          String.valueOf(e.getOriginalMessage())
              .replaceFirst("(?s)^Unrecognized token.*", "Unrecognized word")
              .replaceFirst("(?s) \\((start marker|for \\w+ starting) at .*", "");
      throw new IllegalArgumentException(
          "not valid JSON"
              + (at == null
                  ? ""
                  : " at line %d, column %d".formatted(at.getLineNr(), at.getColumnNr()))
              + ": "
              + why,
          e);
    } catch (IOException e) {
      throw new IllegalArgumentException("not valid JSON: " + e.getMessage(), e);
    }
  }

  public static JsonObject parseObject(byte[] text, int maxValues) {
    if (parse(text, maxValues) instanceof JsonObject object) {
      return object;
    }
    throw new IllegalArgumentException("the JSON must be an object, in braces");
  }

  private @Nullable Object read(@Nullable JsonToken token, int depth) throws IOException {
    if (token == null) {
      throw new JsonParseException(parser, "It is empty");
    } else if (++values > maxValues || depth > MAX_DEPTH) {
      throw new JsonParseException(
          parser, "It has more than %d values or %d levels".formatted(maxValues, MAX_DEPTH));
    }
    switch (token) {
      case START_OBJECT -> {
        JsonObject object = new JsonObject();
        for (String name; (name = parser.nextFieldName()) != null; ) {
          object.put(name, read(parser.nextToken(), depth + 1));
        }
        return object;
      }
      case START_ARRAY -> {
        List<@Nullable Object> list = new ArrayList<>();
        for (JsonToken next; (next = parser.nextToken()) != JsonToken.END_ARRAY; ) {
          list.add(read(next, depth + 1));
        }
        return list;
      }
      case VALUE_NUMBER_INT -> {
        return parser.getLongValue();
      }
      case VALUE_NUMBER_FLOAT -> {
        return parser.getDoubleValue();
      }
      case VALUE_TRUE, VALUE_FALSE -> {
        return parser.getBooleanValue();
      }
      case VALUE_STRING -> {
        return parser.getText();
      }
      default -> {
        return null;
      }
    }
  }

  /** Writes what {@link #parse} gives, and also field tables, their values, maps and streams. */
  public static byte[] write(@Nullable Object value) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator out = FACTORY.createGenerator(bytes)) {
      write(value, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** Writes with all else escaped, so that no terminal or console encoding can change it. */
  public static String ascii(@Nullable Object value) {
    return NOT_ASCII
        .matcher(text(value))
        .replaceAll(
            found ->
                found
                    .group()
                    .chars()
                    .mapToObj("\\\\u%04x"::formatted)
                    .collect(Collectors.joining()));
  }

  public static String text(@Nullable Object value) {
    return new String(write(value), UTF_8);
  }

  private static void write(@Nullable Object value, JsonGenerator out) throws IOException {
    if (value == null) {
      out.writeNull();
    } else if (value instanceof JsonObject object) {
      write(object.fields(), out);
    } else if (value instanceof FieldTable table) {
      write(table.toMap(), out);
    } else if (value instanceof Map<?, ?> map) {
      out.writeStartObject();
      for (Map.Entry<?, ?> field : map.entrySet()) {
        out.writeFieldName(String.valueOf(field.getKey()));
        write(field.getValue(), out);
      }
      out.writeEndObject();
    } else if (value instanceof Collection<?> list) {
      write(list.stream(), out);
    } else if (value instanceof Stream<?> stream) {
      out.writeStartArray();
      for (Iterator<?> items = stream.iterator(); items.hasNext(); ) {
        write(items.next(), out);
      }
      out.writeEndArray();
    } else if (value instanceof Instant time) {
      out.writeNumber(time.getEpochSecond());
    } else if (value instanceof Number || value instanceof Boolean || value instanceof byte[]) {
      out.writeObject(value);
    } else {
      out.writeString(value.toString());
    }
  }
}
