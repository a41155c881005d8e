package io.leveret.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.TextMessage;
import java.util.Objects;

/** The names and the one helper that the example's parts share. */
final class Orders {
  static final String CREATED = "java:app/jms/orderCreated";

  private Orders() {}

  /** Reads the body. Without a text content type, an AMQP message arrives as bytes. */
  static String text(Message order) throws JMSException {
    if (order instanceof TextMessage text) {
      return Objects.requireNonNullElse(text.getText(), "");
    }
    byte[] bytes = order.getBody(byte[].class);
    return bytes == null ? "" : new String(bytes, UTF_8);
  }
}
