package io.leveret.broker.engine.stream;

import static io.leveret.broker.session.SubscriptionSpec.STREAM_OFFSET;

import io.leveret.broker.engine.queue.Arguments;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.selector.Selector;
import io.leveret.broker.store.stream.StreamMessage;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Which of a stream's messages a consumer asked for.
 *
 * @param wholeChunk whether to start at the beginning of the chunk that holds the offset
 * @param filters the values of {@code x-stream-filter-value} to take, or null for any
 */
record StreamSelection(
    long offset,
    long timeMs,
    boolean wholeChunk,
    @Nullable Set<String> filters,
    boolean unfiltered,
    @Nullable Selector selector) {

  /**
   * Reads a consumer's arguments.
   *
   * @param end the offset that the next message will get
   */
  static StreamSelection of(
      FieldTable table, String description, String byDefault, long end, long nowMs) {
    Arguments arguments = new Arguments(table, description);
    Object asked = table.contains(STREAM_OFFSET) ? table.get(STREAM_OFFSET) : byDefault;
    long offset = 0;
    long timeMs = 0;
    if (asked instanceof Number number && Arguments.isInteger(number)) {
      offset = Math.max(0, Math.min(end, number.longValue()));
    } else if (asked instanceof Instant time) {
      timeMs = Math.min(time.toEpochMilli(), nowMs + 1);
    } else if ("next".equals(asked)) {
      offset = end;
    } else if ("last".equals(asked)) {
      offset = Math.max(0, end - 1);
    } else if (!"first".equals(asked)) {
      timeMs =
          nowMs
              - StreamConfig.intervalMs(String.valueOf(asked))
                  .orElseThrow(
                      () ->
                          arguments.invalid(
                              STREAM_OFFSET, "{invalid_stream_offset_arg," + asked + "}"));
    }
    // A time that has not come means the next message, as with RabbitMQ.
    return new StreamSelection(
        timeMs > nowMs ? end : offset,
        timeMs > nowMs ? 0 : timeMs,
        "last".equals(asked) && end > 0,
        filters(table.get("x-stream-filter")),
        arguments.flag("x-stream-match-unfiltered"),
        arguments.selector());
  }

  private static @Nullable Set<String> filters(@Nullable Object asked) {
    if (asked instanceof List<?> values) {
      return values.stream()
          .filter(String.class::isInstance)
          .map(String.class::cast)
          .collect(Collectors.toSet());
    }
    return asked instanceof String value ? Set.of(value) : null;
  }

  boolean takes(StreamMessage stored) {
    if ((stored.offset() < offset && !wholeChunk) || stored.timeMs() < timeMs) {
      return false;
    } else if (filters != null
        && !(stored.message().properties().headers().get("x-stream-filter-value")
                instanceof String value
            ? filters.contains(value)
            : unfiltered)) {
      return false;
    }
    return selector == null || selector.matches(stored.message(), 0);
  }
}
