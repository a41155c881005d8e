package io.leveret.broker.selector;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads JMS header fields and properties from AMQP properties. No content makes it throw. */
public final class JmsHeaders {
  public static final String MESSAGE_ID = "JMSMessageID";
  public static final String CORRELATION_ID = "JMSCorrelationID";
  public static final String TIMESTAMP = "JMSTimestamp";
  public static final String EXPIRATION = "JMSExpiration";
  public static final String TYPE = "JMSType";
  public static final String PRIORITY = "JMSPriority";
  public static final String DELIVERY_MODE = "JMSDeliveryMode";
  public static final String DELIVERY_COUNT = "JMSXDeliveryCount";
  public static final String USER_ID = "JMSXUserID";
  public static final String APP_ID = "JMSXAppID";
  public static final String CONTENT_TYPE = "JMS_AMQP_ContentType";
  public static final String CONTENT_ENCODING = "JMS_AMQP_ContentEncoding";

  public static final int MAX_PRIORITY = 9;
  private static final int DEFAULT_PRIORITY = 4;

  private JmsHeaders() {}

  /** Returns the message id, with the prefix that JMS demands. */
  public static @Nullable String messageId(MessageProperties properties) {
    String id = properties.messageId();
    if (id == null && properties.headers().get(MESSAGE_ID) instanceof String header) {
      id = header;
    }
    return id == null || id.startsWith("ID:") ? id : "ID:" + id;
  }

  public static @Nullable String correlationId(MessageProperties properties) {
    return orOverflow(properties.correlationId(), properties, CORRELATION_ID);
  }

  public static @Nullable String type(MessageProperties properties) {
    return orOverflow(properties.type(), properties, TYPE);
  }

  /** Returns epoch ms, or 0. AMQP's own timestamp has whole seconds, so a header comes first. */
  public static long timestamp(MessageProperties properties) {
    if (properties.headers().get(TIMESTAMP) instanceof Long millis) {
      return millis;
    }
    Instant seconds = properties.timestamp();
    return seconds == null ? 0 : seconds.toEpochMilli();
  }

  /**
   * Returns when a message that has a TTL expires. JMS counts from the send, which may be long
   * before a commit or the end of a delay. Its header means nothing once the TTL has been changed.
   */
  public static long expiration(MessageProperties properties, long enqueuedAtMs) {
    FieldTable headers = properties.headers();
    if (headers.get(EXPIRATION) instanceof Long time
        && (!(headers.get(TIMESTAMP) instanceof Long sent) || sent + properties.ttlMs() == time)) {
      return time;
    }
    return enqueuedAtMs + properties.ttlMs();
  }

  /**
   * Stamps a message anew that has just been sent, and yet seems to be halfway through its life.
   * Its sender's clock is behind, and it would expire unseen.
   */
  public static Message onOurClock(Message sent, long nowMs) {
    MessageProperties properties = sent.properties();
    long ttlMs = properties.ttlMs();
    if (ttlMs < 0 || expiration(properties, nowMs) >= nowMs + ttlMs / 2) {
      return sent;
    }
    FieldTable headers = properties.headers().with(EXPIRATION, nowMs + ttlMs);
    return sent.withHeaders(headers.contains(TIMESTAMP) ? headers.with(TIMESTAMP, nowMs) : headers);
  }

  public static int priority(MessageProperties properties) {
    int priority = properties.priority();
    return priority == MessageProperties.ABSENT
        ? DEFAULT_PRIORITY
        : Math.min(priority, MAX_PRIORITY);
  }

  /** Tells whether text fits an AMQP property. Longer text travels in a header of its JMS name. */
  public static boolean fitsProperty(String text) {
    return text.length() <= Encoder.MAX_SHORT_STRING / 3
        || text.getBytes(UTF_8).length <= Encoder.MAX_SHORT_STRING;
  }

  /** Returns the header field or property that a selector knows by this name. */
  public static @Nullable Object value(MessageProperties properties, String name) {
    return switch (name) {
      case MESSAGE_ID -> messageId(properties);
      case CORRELATION_ID -> correlationId(properties);
      case TIMESTAMP -> timestamp(properties);
      case TYPE -> type(properties);
      case PRIORITY -> priority(properties);
      case DELIVERY_MODE -> properties.persistent() ? "PERSISTENT" : "NON_PERSISTENT";
      case USER_ID -> properties.userId();
      case APP_ID -> properties.appId();
      case CONTENT_TYPE -> properties.contentType();
      case CONTENT_ENCODING -> properties.contentEncoding();
      default -> toProperty(properties.headers().get(name));
    };
  }

  /** Turns a header's value into one of the types that a JMS property may have. */
  public static @Nullable Object toProperty(@Nullable Object header) {
    if (header instanceof Instant time) {
      return time.toEpochMilli();
    } else if (header instanceof BigDecimal number) {
      return number.doubleValue();
    } else if (header instanceof byte[] bytes) {
      return new String(bytes, UTF_8);
    }
    return header instanceof FieldTable || header instanceof List ? header.toString() : header;
  }

  private static @Nullable String orOverflow(
      @Nullable String value, MessageProperties properties, String header) {
    return value == null
            && properties.headers().get(header) instanceof String text
            && !fitsProperty(text)
        ? text
        : value;
  }
}
