package io.leveret.broker.engine.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import io.leveret.broker.selector.JmsHeaders;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.session.RetryPolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * What a queue's arguments ask for.
 *
 * @param expiresMs how long it may go unused, or 0 for ever
 * @param keepsDeadLetters whether its dead letters enter even a queue that is full
 */
public record QueueConfig(
    QueueType type,
    long messageTtlMs,
    long expiresMs,
    long maxLength,
    long maxBytes,
    Overflow overflow,
    @Nullable String deadLetterExchange,
    @Nullable String deadLetterKey,
    boolean keepsDeadLetters,
    int maxPriority,
    int defaultPriority,
    boolean singleActiveConsumer,
    RetryPolicy retry,
    OptionalLong consumerTimeoutMs) {
  /** The arguments of classic and quorum queues alike. */
  private static final List<String> COMMON =
      List.of(
          "x-expires",
          "x-message-ttl",
          "x-dead-letter-exchange",
          "x-dead-letter-routing-key",
          "x-max-length",
          "x-overflow",
          "x-single-active-consumer");

  private static final List<String> CLASSIC_ONLY =
      List.of("x-max-priority", "x-queue-mode", "x-queue-version");
  private static final List<String> QUORUM_ONLY =
      List.of("x-max-in-memory-length", "x-max-in-memory-bytes", "x-quorum-initial-group-size");
  private static final List<String> STREAM_ONLY =
      List.of(
          "x-max-age",
          "x-stream-max-segment-size-bytes",
          "x-stream-filter-size-bytes",
          "x-initial-cluster-size");
  private static final String STRATEGY = "x-dead-letter-strategy";

  private static final long NO_LIMIT = Long.MAX_VALUE;
  private static final int QUORUM_DELIVERY_LIMIT = 20;
  private static final int QUORUM_MAX_PRIORITY = 31;
  private static final int MIDDLE_PRIORITY = 4;

  /** What a full queue does with one more message. */
  public enum Overflow {
    DROP_HEAD,
    REJECT_PUBLISH,
    REJECT_PUBLISH_DLX
  }

  /** Reads and checks a declaration. */
  public static QueueConfig of(QueueSpec spec, QueueType type, String description) {
    Arguments arguments = new Arguments(spec.arguments(), description);
    long expiresMs = arguments.number("x-expires", 1, Arguments.MAX_DURATION_MS).orElse(0);
    long ttlMs = arguments.number("x-message-ttl", 0, Arguments.MAX_DURATION_MS).orElse(NO_LIMIT);
    String deadLetterExchange = name(arguments, "x-dead-letter-exchange");
    String deadLetterKey = name(arguments, "x-dead-letter-routing-key");
    if (deadLetterKey != null && deadLetterExchange == null) {
      throw arguments.invalid("x-dead-letter-routing-key", "routing_key_but_no_dlx_defined");
    }
    String strategy =
        arguments.choice(STRATEGY, "invalid_dlx_strategy", "at-most-once", "at-least-once");
    long maxLength = arguments.number("x-max-length", 0, NO_LIMIT).orElse(NO_LIMIT);
    long maxBytes = arguments.number("x-max-length-bytes", 0, NO_LIMIT).orElse(NO_LIMIT);
    boolean jms = arguments.flag(QueueSpec.JMS_PRIORITY);
    int maxPriority =
        (int) arguments.number("x-max-priority", 0, 255).orElse(jms ? JmsHeaders.MAX_PRIORITY : 0);
    String overflow =
        arguments.choice(
            "x-overflow", "invalid_overflow", "drop-head", "reject-publish", "reject-publish-dlx");
    arguments.choice("x-queue-mode", "\"unsupported queue mode '%s'\"", "default", "lazy");
    return new QueueConfig(
        type,
        ttlMs,
        expiresMs,
        maxLength,
        maxBytes,
        Overflow.valueOf(overflow.toUpperCase(Locale.ROOT).replace('-', '_')),
        deadLetterExchange,
        deadLetterKey,
        strategy.equals("at-least-once"),
        type == QueueType.QUORUM ? QUORUM_MAX_PRIORITY : maxPriority,
        type == QueueType.QUORUM || jms ? MIDDLE_PRIORITY : 0,
        arguments.flag("x-single-active-consumer"),
        retry(arguments, type),
        arguments.number("x-consumer-timeout", 1, NO_LIMIT));
  }

  /** Checks that a stream asks for nothing that only a queue can do. */
  public static QueueConfig forStream(QueueSpec spec, String description) {
    new Arguments(spec.arguments(), description)
        .refuse(join(COMMON, CLASSIC_ONLY, QUORUM_ONLY, List.of(STRATEGY)), QueueType.STREAM);
    return of(QueueSpec.durable(spec.name()), QueueType.STREAM, description);
  }

  /** Returns the arguments that must match when a queue is declared again. */
  public static List<String> significant(QueueType type) {
    return join(
        COMMON,
        List.of("x-max-length-bytes", "x-queue-leader-locator"),
        switch (type) {
          case CLASSIC -> CLASSIC_ONLY;
          case QUORUM -> join(QUORUM_ONLY, List.of(STRATEGY, "x-delivery-limit"));
          case STREAM -> STREAM_ONLY;
        });
  }

  /** Checks what only a new queue is held to, so that a stored one always loads. */
  public static void checkNew(Arguments arguments, QueueType type) {
    arguments.exchange("x-dead-letter-exchange");
    arguments.choice(
        "x-queue-leader-locator",
        "invalid_queue_locator_arg",
        "client-local",
        "balanced",
        "random",
        "least-leaders");
    if (type == QueueType.CLASSIC) {
      long version = arguments.number("x-queue-version", 0, NO_LIMIT).orElse(1);
      if (version != 1 && version != 2) {
        throw arguments.invalid(
            "x-queue-version", "\"unsupported queue version '" + version + "'\"");
      }
      arguments.refuse(join(QUORUM_ONLY, STREAM_ONLY), type);
    } else if (type == QueueType.QUORUM) {
      QUORUM_ONLY.forEach(name -> arguments.number(name, name.endsWith("-size") ? 1 : 0, NO_LIMIT));
      arguments.refuse(join(CLASSIC_ONLY, STREAM_ONLY), type);
    }
  }

  /** Tells whether a queue's arguments ask for something that only a classic queue does. */
  public static boolean needsClassic(FieldTable arguments) {
    return CLASSIC_ONLY.stream().anyMatch(arguments::contains)
        || "reject-publish-dlx".equals(arguments.get("x-overflow"));
  }

  @SafeVarargs
  private static List<String> join(List<String>... lists) {
    List<String> all = new ArrayList<>();
    for (List<String> list : lists) {
      all.addAll(list);
    }
    return all;
  }

  private static @Nullable String name(Arguments arguments, String argument) {
    String name = arguments.text(argument);
    if (name != null && name.getBytes(UTF_8).length > Encoder.MAX_SHORT_STRING) {
      throw arguments.invalid(argument, "longer than " + Encoder.MAX_SHORT_STRING + " bytes");
    }
    return name;
  }

  private static RetryPolicy retry(Arguments arguments, QueueType type) {
    // The argument counts returns, and so allows one delivery more.
    long limit =
        arguments
            .number("x-delivery-limit", Long.MIN_VALUE, NO_LIMIT)
            .orElse(type == QueueType.QUORUM ? QUORUM_DELIVERY_LIMIT : -1);
    int attempts = limit < 0 || limit >= Integer.MAX_VALUE ? 0 : (int) limit + 1;
    String delayed =
        arguments.choice(
            "x-delayed-retry-type",
            "invalid_delayed_retry_type",
            "all",
            "failed",
            "returned",
            "disabled");
    long minMs = arguments.number("x-delayed-retry-min", 0, Arguments.MAX_DURATION_MS).orElse(0);
    long maxMs =
        arguments.number("x-delayed-retry-max", 0, Arguments.MAX_DURATION_MS).orElse(minMs);
    return new RetryPolicy(
        attempts, delayed.equals("disabled") ? 0 : minMs, 2, Math.max(minMs, maxMs));
  }

  /** Tells whether a redelivery carries {@code x-delivery-count}. */
  boolean countsDeliveries() {
    return type == QueueType.QUORUM || retry.maxAttempts() > 0;
  }

  int priorityOf(Message message) {
    int priority = message.properties().priority();
    if (priority == MessageProperties.ABSENT) {
      return Math.min(defaultPriority, maxPriority);
    }
    return Math.min(priority, maxPriority);
  }

  long expiresAtMs(Message message, long enqueuedAtMs) {
    long own = message.properties().ttlMs();
    long ttlMs = own < 0 ? messageTtlMs : Math.min(own, messageTtlMs);
    if (ttlMs == NO_LIMIT || type == QueueType.STREAM) {
      return Entry.NEVER;
    }
    long latestMs = enqueuedAtMs + ttlMs;
    return own < 0
        ? latestMs
        : Math.min(latestMs, JmsHeaders.expiration(message.properties(), enqueuedAtMs));
  }
}
