package io.leveret.broker.shovel;

import static java.util.Objects.requireNonNullElse;

import io.leveret.broker.message.Address;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gives a message the address, and any properties and headers, that a definition asks for. */
final class Rewriter {
  private static final String TRAIL = "x-shovelled";
  private static final Map<String, BiConsumer<MessageProperties.Builder, String>> TEXTS =
      Map.of(
          "content_type", MessageProperties.Builder::contentType,
          "content_encoding", MessageProperties.Builder::contentEncoding,
          "correlation_id", MessageProperties.Builder::correlationId,
          "reply_to", MessageProperties.Builder::replyTo,
          "expiration", MessageProperties.Builder::expiration,
          "message_id", MessageProperties.Builder::messageId,
          "type", MessageProperties.Builder::type,
          "user_id", MessageProperties.Builder::userId,
          "app_id", MessageProperties.Builder::appId);

  private final Side destination;
  private final @Nullable Address queue;
  private final @Nullable FieldTable hop;
  private final boolean addsTimestamp;
  private final List<Consumer<MessageProperties.Builder>> overrides = new ArrayList<>();

  Rewriter(Side destination, Fields fields, FieldTable hop) {
    this.destination = destination;
    this.queue = destination.queue() == null ? null : Address.of("", destination.queue());
    this.hop = fields.flag("dest-add-forward-headers") ? hop : null;
    this.addsTimestamp = fields.flag("dest-add-timestamp-header");
    Fields properties = new Fields(fields.table("dest-publish-properties"));
    TEXTS.forEach(
        (key, setter) -> {
          String text = properties.name(key);
          if (text != null) {
            overrides.add(builder -> setter.accept(builder, text));
          }
        });
    override(properties, "delivery_mode", 2, (builder, mode) -> builder.persistent(mode == 2));
    override(properties, "priority", 255, (builder, rank) -> builder.priority(rank.intValue()));
    override(
        properties,
        "timestamp",
        Instant.MAX.getEpochSecond(),
        (builder, seconds) -> builder.timestamp(Instant.ofEpochSecond(seconds)));
    properties.checkAllRead();
  }

  Message apply(Message message) {
    return new Message(
        address(message.address()), properties(message.properties()), message.body());
  }

  private Address address(Address original) {
    if (queue != null) {
      return queue;
    }
    String exchange = requireNonNullElse(destination.exchange(), original.exchange());
    return destination.key() == null
        ? original.at(exchange)
        : Address.of(exchange, destination.key());
  }

  private MessageProperties properties(MessageProperties original) {
    if (hop == null && !addsTimestamp && overrides.isEmpty()) {
      return original;
    }
    MessageProperties.Builder builder = original.toBuilder();
    overrides.forEach(override -> override.accept(builder));
    FieldTable headers = original.headers();
    if (hop != null) {
      List<Object> trail = new ArrayList<>(List.of(hop));
      if (headers.get(TRAIL) instanceof List<?> earlier) {
        trail.addAll(earlier);
      }
      headers = headers.with(TRAIL, trail);
    }
    if (addsTimestamp) {
      headers = headers.with(TRAIL + "-timestamp", Instant.now().getEpochSecond());
    }
    return (headers.isEmpty() ? builder : builder.headers(headers)).build();
  }

  private void override(
      Fields properties, String key, long max, BiConsumer<MessageProperties.Builder, Long> setter) {
    long value = properties.number(key, -1, max);
    if (value >= 0) {
      overrides.add(builder -> setter.accept(builder, value));
    }
  }
}
