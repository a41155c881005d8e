package io.leveret.jms.message;

import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.MessageProperties;
import io.leveret.broker.selector.JmsHeaders;
import io.leveret.jms.destination.LeveretDestination;
import io.leveret.jms.destination.Location;
import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.TextMessage;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Turns JMS messages, ours or another provider's, into AMQP messages. */
public final class MessageWriter {
  /** The header that names the sending connection, for {@code noLocal}. */
  public static final String ORIGIN = "JMS_Origin";

  /** The header that tells a null text or object from an empty body. */
  static final String NULL_BODY = "JMS_NullBody";

  /** Content types that say no more than the message's JMS type does. */
  static final Set<String> OWN_CONTENT_TYPES =
      Set.of(
          JmsMessage.CONTENT_TYPE,
          JmsTextMessage.TEXT_PLAIN,
          JmsBytesMessage.OCTETS,
          JmsMapMessage.MAP,
          JmsStreamMessage.STREAM,
          JmsObjectMessage.SERIALIZED);

  private static final Set<String> NOT_HEADERS =
      Set.of(
          JmsHeaders.DELIVERY_COUNT,
          JmsHeaders.USER_ID,
          JmsHeaders.APP_ID,
          JmsHeaders.CONTENT_TYPE,
          JmsHeaders.CONTENT_ENCODING);

  private final String idPrefix = "ID:" + UUID.randomUUID() + ":";
  private final AtomicLong ids = new AtomicLong();

  /** Sets the header fields that a send sets. */
  public void stamp(Message message, Destination destination, SendOptions options)
      throws JMSException {
    long now = System.currentTimeMillis();
    message.setJMSDestination(destination);
    message.setJMSDeliveryMode(options.deliveryMode());
    message.setJMSPriority(options.priority());
    message.setJMSTimestamp(options.withoutTimestamp() ? 0 : now);
    message.setJMSExpiration(options.expires() ? now + options.timeToLive() : 0);
    message.setJMSDeliveryTime(now + options.deliveryDelay());
    message.setJMSMessageID(options.withoutId() ? null : idPrefix + ids.incrementAndGet());
  }

  /** Encodes a stamped message, for a connection whose own vhost is given. */
  public static io.leveret.broker.message.Message write(
      Message message,
      Location target,
      String ownVhost,
      SendOptions options,
      @Nullable String origin)
      throws JMSException {
    JmsMessage content = message instanceof JmsMessage ours ? ours : ForeignMessages.copy(message);
    byte[] body = content.encodeBody();
    Map<String, @Nullable Object> headers = new LinkedHashMap<>();
    content
        .properties()
        .forEach(
            (name, value) -> {
              if (!NOT_HEADERS.contains(name) && !MessageReader.RESERVED.contains(name)) {
                headers.put(name, value);
              }
            });
    if (body == null) {
      headers.put(NULL_BODY, true);
    }
    if (content instanceof TextMessage) {
      headers.put(JmsHeaders.TYPE, MessageReader.TEXT_MARK);
    }
    if (origin != null) {
      headers.put(ORIGIN, origin);
    }
    try {
      MessageProperties.Builder amqp =
          MessageProperties.builder()
              .persistent(options.deliveryMode() == DeliveryMode.PERSISTENT)
              .priority(options.priority())
              .messageId(message.getJMSMessageID())
              .correlationId(
                  orOverflow(message.getJMSCorrelationID(), JmsHeaders.CORRELATION_ID, headers))
              .type(orOverflow(message.getJMSType(), JmsHeaders.TYPE, headers))
              .appId(content.getStringProperty(JmsHeaders.APP_ID));
      if (message.getJMSReplyTo() != null) {
        String vhost = Objects.requireNonNullElse(target.vhost(), ownVhost);
        amqp.replyTo(LeveretDestination.from(message.getJMSReplyTo()).toReplyTo(vhost));
      }
      describeContent(content, amqp);
      writeTimes(message, options, amqp, headers);
      return new io.leveret.broker.message.Message(
          target.address(),
          amqp.headers(FieldTable.of(headers)).build(),
          body == null ? JmsMessage.NO_BYTES : body);
    } catch (IllegalArgumentException tooLong) {
      throw new MessageFormatException(tooLong.getMessage());
    }
  }

  private static void describeContent(JmsMessage content, MessageProperties.Builder amqp)
      throws JMSException {
    String given = content.getStringProperty(JmsHeaders.CONTENT_TYPE);
    if (content instanceof BytesMessage) {
      amqp.contentType(given == null ? content.contentType() : given)
          .contentEncoding(content.getStringProperty(JmsHeaders.CONTENT_ENCODING));
    } else if (given != null && content instanceof TextMessage) {
      amqp.contentType(MessageReader.withoutCharset(given));
    } else {
      amqp.contentType(content.contentType());
    }
  }

  private static void writeTimes(
      Message message,
      SendOptions options,
      MessageProperties.Builder amqp,
      Map<String, @Nullable Object> headers)
      throws JMSException {
    long timestamp = message.getJMSTimestamp();
    if (timestamp != 0) {
      amqp.timestamp(Instant.ofEpochMilli(timestamp));
      headers.put(JmsHeaders.TIMESTAMP, timestamp);
    }
    if (options.expires()) {
      amqp.expiration(Long.toString(options.timeToLive()));
      headers.put(JmsHeaders.EXPIRATION, message.getJMSExpiration());
    }
    if (message.getJMSDeliveryTime() != timestamp) {
      headers.put(HeaderFields.DELIVERY_TIME, message.getJMSDeliveryTime());
    }
  }

  private static @Nullable String orOverflow(
      @Nullable String value, String header, Map<String, @Nullable Object> headers) {
    if (value == null || JmsHeaders.fitsProperty(value)) {
      return value;
    }
    headers.put(header, value);
    return null;
  }
}
