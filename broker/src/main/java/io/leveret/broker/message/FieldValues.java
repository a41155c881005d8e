package io.leveret.broker.message;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The typed values inside field tables and arrays, with RabbitMQ's type letters. */
final class FieldValues {
  /** How deep tables and arrays may nest. It bounds the recursion here. */
  static final int MAX_DEPTH = 64;

  private FieldValues() {}

  static void validateTable(Decoder table, int depth) {
    while (table.hasMore()) {
      table.skip(table.getByte());
      validate(table, depth);
    }
  }

  private static void validate(Decoder in, int depth) {
    int type = in.getByte();
    if (type != 'F' && type != 'A') {
      in.skip(width(type, in));
    } else if (depth >= MAX_DEPTH) {
      throw new MalformedDataException("tables and arrays nest more than " + MAX_DEPTH + " deep");
    } else if (type == 'F') {
      validateTable(in.nested(), depth + 1);
    } else {
      for (Decoder array = in.nested(); array.hasMore(); ) {
        validate(array, depth + 1);
      }
    }
  }

  static void skip(Decoder in) {
    in.skip(width(in.getByte(), in));
  }

  private static int width(int type, Decoder in) {
    return switch (type) {
      case 'V' -> 0;
      case 't', 'b', 'B' -> 1;
      case 's', 'u' -> 2;
      case 'I', 'i', 'f' -> 4;
      case 'D' -> 5;
      case 'l', 'L', 'd', 'T' -> 8;
      case 'S', 'x', 'A', 'F' -> in.getInt();
      default -> throw unknown(type);
    };
  }

  static @Nullable Object read(Decoder in) {
    return read(in.getByte(), in);
  }

  private static @Nullable Object read(int type, Decoder in) {
    return switch (type) {
      case 'V' -> null;
      case 't' -> in.getBoolean();
      case 'b' -> (byte) in.getByte();
      case 'B' -> (short) in.getByte();
      case 's' -> (short) in.getShort();
      case 'u' -> in.getShort();
      case 'I' -> in.getInt();
      case 'i' -> Integer.toUnsignedLong(in.getInt());
      case 'l', 'L' -> in.getLong();
      case 'f' -> Float.intBitsToFloat(in.getInt());
      case 'd' -> Double.longBitsToDouble(in.getLong());
      case 'D' -> decimal(in.getByte(), in.getInt());
      case 'T' -> instant(in.getLong());
      case 'S' -> in.getLongString();
      case 'x' -> in.getLongBytes();
      case 'A' -> list(in.nested());
      case 'F' -> new FieldTable(in.getLongBytes());
      default -> throw unknown(type);
    };
  }

  /** Appends a table or an array as Java shows a map or a list, with no copy of what is nested. */
  static void show(Decoder in, boolean isTable, StringBuilder text) {
    text.append(isTable ? '{' : '[');
    while (in.hasMore()) {
      text.append(isTable ? in.getShortString() + "=" : "");
      int type = in.getByte();
      if (type == 'F' || type == 'A') {
        show(in.nested(), type == 'F', text);
      } else {
        text.append(read(type, in));
      }
      text.append(in.hasMore() ? ", " : "");
    }
    text.append(isTable ? '}' : ']');
  }

  /** Reads unsigned seconds, and stops where milliseconds would no longer fit a long. */
  static Instant instant(long seconds) {
    long latest = Long.MAX_VALUE / 1000;
    return Instant.ofEpochSecond(seconds < 0 ? latest : Math.min(seconds, latest));
  }

  private static BigDecimal decimal(int scale, int unscaled) {
    return BigDecimal.valueOf(unscaled, scale);
  }

  private static List<@Nullable Object> list(Decoder array) {
    List<@Nullable Object> values = new ArrayList<>();
    while (array.hasMore()) {
      values.add(read(array));
    }
    return Collections.unmodifiableList(values);
  }

  static void write(Encoder out, @Nullable Object value) {
    if (value == null) {
      out.putByte('V');
    } else if (value instanceof String text) {
      out.putByte('S').putLongString(text);
    } else if (value instanceof Integer number) {
      out.putByte('I').putInt(number);
    } else if (value instanceof Long number) {
      out.putByte('l').putLong(number);
    } else if (value instanceof Boolean flag) {
      out.putByte('t').putBoolean(flag);
    } else if (value instanceof Byte number) {
      out.putByte('b').putByte(number);
    } else if (value instanceof Short number) {
      out.putByte('s').putShort(number);
    } else if (value instanceof Float number) {
      out.putByte('f').putInt(Float.floatToRawIntBits(number));
    } else if (value instanceof Double number) {
      out.putByte('d').putLong(Double.doubleToRawLongBits(number));
    } else if (value instanceof BigDecimal number && fitsDecimal(number)) {
      out.putByte('D').putByte(number.scale()).putInt(number.unscaledValue().intValue());
    } else if (value instanceof Instant time) {
      out.putByte('T').putLong(time.getEpochSecond());
    } else if (value instanceof byte[] bytes) {
      out.putByte('x').putLongBytes(bytes);
    } else if (value instanceof FieldTable table) {
      out.putByte('F').putTable(table);
    } else if (value instanceof List<?> list) {
      Encoder array = new Encoder();
      list.forEach(element -> write(array, element));
      out.putByte('A').putLongBytes(array.toBytes());
    } else {
      throw new IllegalArgumentException(
          "a field table cannot hold this " + value.getClass().getName());
    }
  }

  private static boolean fitsDecimal(BigDecimal number) {
    return number.scale() >= 0 && number.scale() <= 255 && number.unscaledValue().bitLength() < 32;
  }

  private static MalformedDataException unknown(int type) {
    return new MalformedDataException("unknown field type 0x%02x".formatted(type));
  }
}
