package io.leveret.broker.settings;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * How a setting's text is read.
 *
 * @param expected what a good value looks like, to complete "It must be ..."
 * @param parser throws IllegalArgumentException or ArithmeticException on any other
 */
record ValueType<T>(String expected, Function<String, T> parser) {
  private static final Pattern QUANTITY = Pattern.compile("(\\d+) *([a-zA-Z]*)");
  private static final Pattern NODE =
      Pattern.compile("([^=]+)=([\\w.:%\\[\\]-]{1,200}:(\\d{1,5}))");
  private static final Map<String, Long> BYTE_UNITS =
      Map.of(
          "",
          1L,
          "b",
          1L,
          "kb",
          1_000L,
          "mb",
          1_000_000L,
          "gb",
          1_000_000_000L,
          "kib",
          1L << 10,
          "mib",
          1L << 20,
          "gib",
          1L << 30);
  private static final Map<String, Long> TIME_UNITS =
      Map.of("ms", 1L, "s", 1_000L, "min", 60_000L, "h", 3_600_000L);

  static final ValueType<String> TEXT = new ValueType<>("text", text -> text);
  static final ValueType<Path> PATH =
      new ValueType<>("a path", text -> Path.of(text).toAbsolutePath().normalize());
  static final ValueType<InetAddress> HOST =
      new ValueType<>("an address or name of this machine, or 0.0.0.0 for all", ValueType::host);
  static final ValueType<Integer> PORT =
      new ValueType<>(
          "a port from 1 to 65535, or 0 for any free one",
          text -> (int) within(Long.parseLong(text), 0, 65_535));
  static final ValueType<Duration> DURATION =
      new ValueType<>(
          "a time with its unit (ms, s, min or h), such as 30s",
          text ->
              Duration.ofMillis(
                  within(quantity(text, TIME_UNITS), 1, Duration.ofDays(3_650).toMillis())));

  static final ValueType<String> NODE_NAME =
      new ValueType<>(
          "up to 64 letters, digits, dots, dashes and underscores", ValueType::nodeName);

  static final ValueType<Map<String, String>> NODES =
      new ValueType<>(
          "a list of different names and addresses, such as a=10.0.0.1:7001,b=10.0.0.2:7001",
          ValueType::nodes);

  static ValueType<Integer> number(int min, int max) {
    return new ValueType<>(
        "a whole number from " + min + " to " + max,
        text -> (int) within(Long.parseLong(text), min, max));
  }

  static ValueType<Long> size(String min, String max) {
    return new ValueType<>(
        "a size from " + min + " to " + max + ", in bytes or with a unit such as MiB or MB",
        text ->
            within(
                quantity(text, BYTE_UNITS), quantity(min, BYTE_UNITS), quantity(max, BYTE_UNITS)));
  }

  /** Reads a size, or a percentage of the largest heap that this JVM may have. */
  static ValueType<Long> heapShare() {
    long heap = Runtime.getRuntime().maxMemory();
    return new ValueType<>(
        "a share of the heap from 1% to 80%, or a size such as 256MiB from 1MiB to that share",
        text ->
            text.endsWith("%")
                ? heap
                    / 100
                    * within(Long.parseLong(text.substring(0, text.length() - 1).strip()), 1, 80)
                : within(quantity(text, BYTE_UNITS), 1 << 20, heap / 100 * 80));
  }

  static ValueType<String> oneOf(String... choices) {
    return new ValueType<>(
        "one of " + String.join(", ", choices),
        text ->
            Stream.of(choices)
                .filter(text::equalsIgnoreCase)
                .findAny()
                .orElseThrow(IllegalArgumentException::new));
  }

  private static long quantity(String text, Map<String, Long> units) {
    Matcher parts = QUANTITY.matcher(text);
    Long unit = parts.matches() ? units.get(parts.group(2).toLowerCase(Locale.ROOT)) : null;
    if (unit == null) {
      throw new IllegalArgumentException();
    }
    return Math.multiplyExact(Long.parseLong(parts.group(1)), unit);
  }

  private static long within(long value, long min, long max) {
    if (value < min || value > max) {
      throw new IllegalArgumentException();
    }
    return value;
  }

  private static String nodeName(String text) {
    if (!text.matches("[\\w.-]{1,64}")) {
      throw new IllegalArgumentException();
    }
    return text;
  }

  private static Map<String, String> nodes(String text) {
    Map<String, String> nodes = new TreeMap<>();
    for (String node : text.replaceAll("\\s*=\\s*", "=").split("[,\\s]+", 0)) {
      Matcher parts = NODE.matcher(node);
      if (!parts.matches()
          || nodes.containsValue(parts.group(2))
          || nodes.put(nodeName(parts.group(1)), parts.group(2)) != null) {
        throw new IllegalArgumentException();
      }
      within(Long.parseLong(parts.group(3)), 1, 65_535);
    }
    return Collections.unmodifiableMap(nodes);
  }

  private static InetAddress host(String text) {
    try {
      return InetAddress.getAllByName(text)[0];
    } catch (UnknownHostException e) {
      throw new IllegalArgumentException(e);
    }
  }
}
