package io.leveret.jms.message;

import io.leveret.broker.message.FieldTable;
import io.leveret.broker.selector.JmsHeaders;
import jakarta.jms.MessageFormatException;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** JMS's table of which written type may be read as which, for properties, maps and streams. */
final class Conversions {
  private Conversions() {}

  static boolean toBoolean(@Nullable Object value) throws MessageFormatException {
    return value instanceof Boolean flag ? flag : Boolean.parseBoolean(text(value, "boolean"));
  }

  static byte toByte(@Nullable Object value) throws MessageFormatException {
    return value instanceof Byte number ? number : Byte.parseByte(text(value, "byte"));
  }

  static short toShort(@Nullable Object value) throws MessageFormatException {
    return value instanceof Short || value instanceof Byte
        ? ((Number) value).shortValue()
        : Short.parseShort(text(value, "short"));
  }

  static int toInt(@Nullable Object value) throws MessageFormatException {
    return fitsInt(value) && value instanceof Number number
        ? number.intValue()
        : Integer.parseInt(text(value, "int"));
  }

  static long toLong(@Nullable Object value) throws MessageFormatException {
    return (value instanceof Long || fitsInt(value)) && value instanceof Number number
        ? number.longValue()
        : Long.parseLong(text(value, "long"));
  }

  static float toFloat(@Nullable Object value) throws MessageFormatException {
    return value instanceof Float number ? number : Float.parseFloat(text(value, "float"));
  }

  static double toDouble(@Nullable Object value) throws MessageFormatException {
    return value instanceof Double || value instanceof Float
        ? ((Number) value).doubleValue()
        : Double.parseDouble(text(value, "double"));
  }

  static @Nullable String toText(@Nullable Object value) throws MessageFormatException {
    if (value instanceof byte[]) {
      throw mismatch(value, "String");
    }
    return value == null ? null : value.toString();
  }

  static char toChar(@Nullable Object value) throws MessageFormatException {
    if (Objects.requireNonNull(value, "A null value cannot be read as char")
        instanceof Character letter) {
      return letter;
    }
    throw mismatch(value, "char");
  }

  static byte @Nullable [] toBytes(@Nullable Object value) throws MessageFormatException {
    if (value != null && !(value instanceof byte[])) {
      throw mismatch(value, "byte[]");
    }
    return (byte[]) copy(value);
  }

  /** Checks a property's name and value. */
  static void checkProperty(@Nullable String name, @Nullable Object value)
      throws MessageFormatException {
    checkName(name);
    if (!isPropertyValue(value)) {
      throw new MessageFormatException("A property cannot hold a " + typeOf(value));
    }
  }

  static void checkName(@Nullable String name) throws MessageFormatException {
    if (name == null || name.isEmpty()) {
      throw new IllegalArgumentException("A name must not be null or empty");
    } else if (!JmsHeaders.fitsProperty(name)) {
      throw new MessageFormatException(
          "The name '%.40s...' is over 255 bytes long".formatted(name));
    }
  }

  /**
   * Checks a value for a map or a stream, and returns it in a form that the caller cannot change.
   */
  static @Nullable Object bodyValue(@Nullable Object value) throws MessageFormatException {
    if (!isPropertyValue(value) && !(value instanceof Character) && !(value instanceof byte[])) {
      throw new MessageFormatException("A message body cannot hold a " + typeOf(value));
    }
    return copy(value);
  }

  static @Nullable Object copy(@Nullable Object value) {
    return value instanceof byte[] bytes ? bytes.clone() : value;
  }

  static byte[] slice(byte[] bytes, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    return Arrays.copyOfRange(bytes, offset, offset + length);
  }

  /** AMQP has no type for a char, so it travels as a table with the one entry {@code char}. */
  static @Nullable Object toField(@Nullable Object value) {
    return value instanceof Character letter ? FieldTable.of(Map.of("char", (int) letter)) : value;
  }

  static @Nullable Object fromField(@Nullable Object field) {
    if (field instanceof FieldTable table && table.get("char") instanceof Integer code) {
      return (char) code.intValue();
    }
    return field instanceof byte[] ? field : JmsHeaders.toProperty(field);
  }

  private static boolean isPropertyValue(@Nullable Object value) {
    return value == null
        || value instanceof String
        || value instanceof Boolean
        || fitsInt(value)
        || value instanceof Long
        || value instanceof Float
        || value instanceof Double;
  }

  private static boolean fitsInt(@Nullable Object value) {
    return value instanceof Integer || value instanceof Short || value instanceof Byte;
  }

  /** Lets null through: JMS asks for whatever the type's own parser does with it. */
  private static @Nullable String text(@Nullable Object value, String wanted)
      throws MessageFormatException {
    if (value == null || value instanceof String) {
      return (String) value;
    }
    throw mismatch(value, wanted);
  }

  private static MessageFormatException mismatch(@Nullable Object value, String wanted) {
    return new MessageFormatException("A " + typeOf(value) + " cannot be read as " + wanted);
  }

  private static String typeOf(@Nullable Object value) {
    return value == null ? "null" : value.getClass().getTypeName();
  }
}
