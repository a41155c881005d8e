package io.leveret.jms.message;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.broker.session.Delivery;
import jakarta.jms.Destination;
import jakarta.jms.Message;
import org.jspecify.annotations.Nullable;

/** The header fields of every message type. */
public abstract class MessageHeaders implements Message {
  /** Where the message came from; null for one that the application made. */
  @Nullable Delivery delivery;

  @Nullable String vhost;

  private @Nullable HeaderFields fields;

  MessageHeaders() {}

  final HeaderFields fields() {
    if (fields == null) {
      fields = delivery == null ? new HeaderFields() : HeaderFields.of(delivery, vhost);
    }
    return fields;
  }

  @Override
  public @Nullable String getJMSMessageID() {
    return fields().messageId;
  }

  @Override
  public void setJMSMessageID(@Nullable String messageId) {
    fields().messageId = messageId;
  }

  @Override
  public @Nullable String getJMSCorrelationID() {
    return fields().correlationId;
  }

  @Override
  public void setJMSCorrelationID(@Nullable String correlationId) {
    fields().correlationId = correlationId;
  }

  @Override
  public @Nullable String getJMSType() {
    return fields().type;
  }

  @Override
  public void setJMSType(@Nullable String type) {
    fields().type = type;
  }

  @Override
  public @Nullable Destination getJMSDestination() {
    return fields().destination;
  }

  @Override
  public void setJMSDestination(@Nullable Destination destination) {
    fields().destination = destination;
  }

  @Override
  public @Nullable Destination getJMSReplyTo() {
    return fields().replyTo;
  }

  @Override
  public void setJMSReplyTo(@Nullable Destination replyTo) {
    fields().replyTo = replyTo;
  }

  @Override
  public long getJMSTimestamp() {
    return fields().timestamp;
  }

  @Override
  public void setJMSTimestamp(long timestamp) {
    fields().timestamp = timestamp;
  }

  @Override
  public long getJMSExpiration() {
    return fields().expiration;
  }

  @Override
  public void setJMSExpiration(long expiration) {
    fields().expiration = expiration;
  }

  @Override
  public long getJMSDeliveryTime() {
    return fields().deliveryTime;
  }

  @Override
  public void setJMSDeliveryTime(long deliveryTime) {
    fields().deliveryTime = deliveryTime;
  }

  @Override
  public int getJMSDeliveryMode() {
    return fields().deliveryMode;
  }

  @Override
  public void setJMSDeliveryMode(int deliveryMode) {
    fields().deliveryMode = deliveryMode;
  }

  @Override
  public int getJMSPriority() {
    return fields().priority;
  }

  @Override
  public void setJMSPriority(int priority) {
    fields().priority = priority;
  }

  @Override
  public boolean getJMSRedelivered() {
    return fields().redelivered;
  }

  @Override
  public void setJMSRedelivered(boolean redelivered) {
    fields().redelivered = redelivered;
  }

  @Override
  public byte @Nullable [] getJMSCorrelationIDAsBytes() {
    String id = fields().correlationId;
    // One char for each byte keeps any bytes intact. Other text gives its UTF-8.
    return id == null
        ? null
        : id.getBytes(ISO_8859_1.newEncoder().canEncode(id) ? ISO_8859_1 : UTF_8);
  }

  @Override
  public void setJMSCorrelationIDAsBytes(byte @Nullable [] id) {
    fields().correlationId = id == null ? null : new String(id, ISO_8859_1);
  }
}
