package io.leveret.jms.message;

import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.MessageProperties;
import io.leveret.broker.selector.JmsHeaders;
import io.leveret.broker.session.Delivery;
import io.leveret.jms.destination.LeveretDestination;
import io.leveret.jms.destination.Location;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.Message;
import org.jspecify.annotations.Nullable;

/** The header fields of one message. */
final class HeaderFields {

  static final String DELIVERY_TIME = "JMSDeliveryTime";

  @Nullable String messageId;
  @Nullable String correlationId;
  @Nullable String type;
  @Nullable Destination destination;
  @Nullable Destination replyTo;
  long timestamp;
  long expiration;
  long deliveryTime;
  int deliveryMode = Message.DEFAULT_DELIVERY_MODE;
  int priority = Message.DEFAULT_PRIORITY;
  boolean redelivered;

  static HeaderFields of(Delivery delivery, @Nullable String vhost) {
    MessageProperties properties = delivery.message().properties();
    FieldTable headers = properties.headers();
    HeaderFields fields = new HeaderFields();
    fields.messageId = JmsHeaders.messageId(properties);
    fields.correlationId = JmsHeaders.correlationId(properties);
    fields.type = JmsHeaders.type(properties);
    fields.destination =
        LeveretDestination.at(Location.of(delivery.message().address()).orIn(vhost));
    String replyTo = properties.replyTo();
    Location replies =
        replyTo == null || replyTo.isEmpty() ? null : Location.ofReplyTo(replyTo, vhost);
    fields.replyTo = replies == null ? null : LeveretDestination.at(replies);
    fields.timestamp = JmsHeaders.timestamp(properties);
    // Dead-lettering removes the TTL, and the header then means nothing.
    if (properties.ttlMs() >= 0) {
      fields.expiration = JmsHeaders.expiration(properties, delivery.enqueuedAtMs());
    }
    fields.deliveryTime = headers.get(DELIVERY_TIME) instanceof Long time ? time : fields.timestamp;
    fields.deliveryMode =
        properties.persistent() ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT;
    fields.priority = JmsHeaders.priority(properties);
    fields.redelivered = delivery.redelivered();
    return fields;
  }
}
