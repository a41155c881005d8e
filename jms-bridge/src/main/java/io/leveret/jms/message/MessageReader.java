package io.leveret.jms.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.MessageProperties;
import io.leveret.broker.selector.JmsHeaders;
import io.leveret.broker.session.Delivery;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns AMQP deliveries into JMS messages. Whatever has no other reading is a BytesMessage. */
public final class MessageReader {
  private static final Pattern CHARSET =
      Pattern.compile(";\\s*charset\\s*=\\s*\"?([^\\s;\"]+)\"?", Pattern.CASE_INSENSITIVE);
  private static final Pattern TEXT =
      Pattern.compile("text/.*|application/(.*\\+)?(json|xml|yaml|x-yaml|x-ndjson|javascript)");

  /** The header JMSType with this value is the only way RabbitMQ's JMS client tells text. */
  static final String TEXT_MARK = "TextMessage";

  /** Headers that carry header fields, and so are not properties. */
  static final Set<String> RESERVED =
      Set.of(
          JmsHeaders.MESSAGE_ID,
          JmsHeaders.CORRELATION_ID,
          JmsHeaders.TIMESTAMP,
          JmsHeaders.TYPE,
          JmsHeaders.PRIORITY,
          JmsHeaders.DELIVERY_MODE,
          JmsHeaders.EXPIRATION,
          HeaderFields.DELIVERY_TIME,
          MessageWriter.NULL_BODY,
          MessageWriter.ORIGIN);

  private MessageReader() {}

  /** Reads a delivery. The vhost is where it came from, or null for the connection's own. */
  public static JmsMessage read(
      Delivery delivery,
      @Nullable String vhost,
      AllowedClasses allowed,
      JmsMessage.@Nullable Acknowledger acknowledger) {
    JmsMessage message =
        withBody(delivery.message().properties(), delivery.message().body(), allowed);
    message.received(delivery, vhost, acknowledger);
    return message;
  }

  /** Tells whether {@link #properties} has just what the header of this name has. */
  static boolean isPlainHeader(@Nullable String name) {
    return name != null && !name.isEmpty() && !name.startsWith("JMS") && !RESERVED.contains(name);
  }

  static Map<String, @Nullable Object> properties(Delivery delivery) {
    MessageProperties amqp = delivery.message().properties();
    Map<String, @Nullable Object> properties = amqp.headers().toMap();
    properties.keySet().removeAll(RESERVED);
    properties.remove("");
    // The broker vouches for these, so a header of the same name must not pass for one.
    for (String name :
        List.of(
            JmsHeaders.USER_ID,
            JmsHeaders.APP_ID,
            JmsHeaders.CONTENT_TYPE,
            JmsHeaders.CONTENT_ENCODING)) {
      properties.compute(name, (same, header) -> JmsHeaders.value(amqp, name));
    }
    if (MessageWriter.OWN_CONTENT_TYPES.contains(
        Objects.requireNonNullElse(amqp.contentType(), ""))) {
      properties.remove(JmsHeaders.CONTENT_TYPE);
    }
    properties.put(
        JmsHeaders.DELIVERY_COUNT,
        Math.max(delivery.failedAttempts(), delivery.redelivered() ? 1 : 0) + 1);
    return properties;
  }

  /** Returns a content type without its charset. */
  static String withoutCharset(String contentType) {
    return CHARSET.matcher(contentType).replaceAll("");
  }

  private static JmsMessage withBody(
      MessageProperties properties, byte[] body, AllowedClasses allowed) {
    String contentType = Objects.requireNonNullElse(properties.contentType(), "");
    byte[] nullable =
        body.length == 0 && properties.headers().contains(MessageWriter.NULL_BODY) ? null : body;
    try {
      return switch (contentType) {
        case JmsMessage.CONTENT_TYPE ->
            body.length == 0 ? new JmsMessage() : new JmsBytesMessage(body);
        case JmsObjectMessage.SERIALIZED -> new JmsObjectMessage(nullable, allowed);
        case JmsMapMessage.MAP -> new JmsMapMessage(new Decoder(body).getTable());
        case JmsStreamMessage.STREAM ->
            new Decoder(body).getTable().get(JmsStreamMessage.VALUES) instanceof List<?> values
                ? new JmsStreamMessage(values)
                : new JmsBytesMessage(body);
        default ->
            isText(contentType, properties)
                ? new JmsTextMessage(nullable, charset(contentType, properties.contentEncoding()))
                : new JmsBytesMessage(body);
      };
    } catch (IllegalArgumentException malformedOrUnknownCharset) {
      return new JmsBytesMessage(body);
    }
  }

  private static boolean isText(String contentType, MessageProperties properties) {
    return contentType.equals(JmsTextMessage.TEXT_PLAIN)
        || (!contentType.isEmpty()
            && !contentType.equals(JmsBytesMessage.OCTETS)
            && TEXT.matcher(contentType.split(";", 2)[0].strip().toLowerCase(Locale.ROOT))
                .matches())
        || TEXT_MARK.equals(properties.headers().get(JmsHeaders.TYPE));
  }

  /** Spring and Celery give the charset as the content encoding. One like gzip makes this throw. */
  private static Charset charset(String contentType, @Nullable String encoding) {
    Charset encoded =
        encoding == null || encoding.isEmpty() || encoding.equals("identity")
            ? UTF_8
            : Charset.forName(encoding);
    if (contentType.indexOf(';') < 0) {
      return encoded;
    }
    Matcher named = CHARSET.matcher(contentType);
    return named.find() ? Charset.forName(named.group(1)) : encoded;
  }
}
