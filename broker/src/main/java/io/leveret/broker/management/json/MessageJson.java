package io.leveret.broker.management.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.broker.message.Address;
import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** A message as RabbitMQ's API publishes and gets it. */
public final class MessageJson {
  private MessageJson() {}

  public static Message read(String exchange, JsonObject json) {
    String payload = json.text("payload");
    byte[] body =
        switch (json.text("payload_encoding")) {
          case "string" -> payload.getBytes(UTF_8);
          case "base64" -> Base64.getDecoder().decode(payload.replaceAll("\\s", ""));
          default ->
              throw new IllegalArgumentException("'payload_encoding' must be string or base64");
        };
    return new Message(
        Address.of(exchange, json.text("routing_key")),
        properties(json.object("properties")),
        body);
  }

  private static MessageProperties properties(JsonObject json) {
    MessageProperties.Builder properties =
        MessageProperties.builder()
            .contentType(json.textOrNull("content_type"))
            .contentEncoding(json.textOrNull("content_encoding"))
            .correlationId(json.textOrNull("correlation_id"))
            .replyTo(json.textOrNull("reply_to"))
            .expiration(json.textOrNull("expiration"))
            .messageId(json.textOrNull("message_id"))
            .type(json.textOrNull("type"))
            .userId(json.textOrNull("user_id"))
            .appId(json.textOrNull("app_id"));
    if (json.has("headers")) {
      properties.headers(json.table("headers"));
    }
    if (json.has("delivery_mode")) {
      properties.persistent(json.number("delivery_mode", 1, 1, 2) == 2);
    }
    if (json.has("priority")) {
      properties.priority(json.number("priority", 0, 0, 255));
    }
    if (json.has("timestamp")) {
      properties.timestamp(Instant.ofEpochSecond(json.number("timestamp")));
    }
    return properties.build();
  }

  /**
   * Gives the body as text if it is UTF-8, unless Base64 is asked for, and no more than some bytes.
   */
  public static JsonObject write(Message message, int maxBytes, boolean base64) {
    byte[] body = message.body();
    byte[] shown = body.length <= maxBytes ? body : Arrays.copyOf(body, maxBytes);
    String text = base64 ? null : text(shown, shown.length == body.length);
    return JsonObject.of("payload_bytes", body.length)
        .put("exchange", message.address().exchange())
        .put("routing_key", message.address().routingKey())
        .put("properties", properties(message.properties()))
        .put("payload", text != null ? text : Base64.getEncoder().encodeToString(shown))
        .put("payload_encoding", text != null ? "string" : "base64");
  }

  public static JsonObject properties(MessageProperties properties) {
    return new JsonObject()
        .putIfPresent("content_type", properties.contentType())
        .putIfPresent("content_encoding", properties.contentEncoding())
        .putIfPresent("headers", properties.headers().isEmpty() ? null : properties.headers())
        .putIfPresent("delivery_mode", properties.persistent() ? 2 : null)
        .putIfPresent(
            "priority",
            properties.priority() == MessageProperties.ABSENT ? null : properties.priority())
        .putIfPresent("correlation_id", properties.correlationId())
        .putIfPresent("reply_to", properties.replyTo())
        .putIfPresent("expiration", properties.expiration())
        .putIfPresent("message_id", properties.messageId())
        .putIfPresent("timestamp", properties.timestamp())
        .putIfPresent("type", properties.type())
        .putIfPresent("user_id", properties.userId())
        .putIfPresent("app_id", properties.appId());
  }

  /** A body that is cut short may end in the middle of a character. */
  private static @Nullable String text(byte[] bytes, boolean whole) {
    CharBuffer text = CharBuffer.allocate(bytes.length);
    return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes), text, whole).isError()
        ? null
        : text.flip().toString();
  }
}
