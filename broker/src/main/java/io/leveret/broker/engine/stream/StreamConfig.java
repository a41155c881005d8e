package io.leveret.broker.engine.stream;

import static java.util.Objects.requireNonNull;

import io.leveret.broker.engine.queue.Arguments;
import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a stream's arguments ask for. */
record StreamConfig(long maxBytes, long maxAgeMs, long segmentBytes) {
  static final long FOR_EVER = Long.MAX_VALUE;
  private static final long DEFAULT_SEGMENT_BYTES = 64 << 20;
  private static final long MAX_SEGMENT_BYTES = 3_000_000_000L;
  private static final Pattern INTERVAL = Pattern.compile("0*([1-9]\\d{0,7})([YMDhms])");
  private static final Map<String, Long> UNIT_SECONDS =
      Map.of("Y", 31_536_000L, "M", 2_592_000L, "D", 86_400L, "h", 3_600L, "m", 60L, "s", 1L);

  static StreamConfig of(Arguments arguments) {
    String maxAge = arguments.text("x-max-age");
    return new StreamConfig(
        arguments.number("x-max-length-bytes", 0, Long.MAX_VALUE).orElse(Long.MAX_VALUE),
        maxAge == null
            ? FOR_EVER
            : intervalMs(maxAge)
                .orElseThrow(() -> arguments.invalid("x-max-age", "invalid_max_age")),
        arguments
            .number("x-stream-max-segment-size-bytes", 0, MAX_SEGMENT_BYTES)
            .orElse(DEFAULT_SEGMENT_BYTES));
  }

  /** Reads a length of time such as {@code 7D}. */
  static OptionalLong intervalMs(String text) {
    Matcher parts = INTERVAL.matcher(text);
    return parts.matches()
        ? OptionalLong.of(
            Long.parseLong(parts.group(1))
                * requireNonNull(UNIT_SECONDS.get(parts.group(2)))
                * 1000)
        : OptionalLong.empty();
  }
}
