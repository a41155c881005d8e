package io.leveret.jms.message;

import io.leveret.broker.message.Address;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.MalformedDataException;
import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import io.leveret.broker.session.Delivery;
import io.leveret.jms.destination.Location;
import jakarta.jms.JMSException;
import jakarta.jms.MessageFormatException;
import java.util.Collections;

/**
 * Whatever an AMQP client sends can be read as a JMS message and sent on. The input is a body for
 * each content type, and also properties with their length in front.
 */
public final class MessageFuzzer {
  private static final Address ADDRESS = Address.of("", "q");

  private record Arrival(
      Message message, long tag, int failedAttempts, boolean redelivered, long enqueuedAtMs)
      implements Delivery {
    @Override
    public void explainFailure(String cause) {}
  }

  private MessageFuzzer() {}

  public static void fuzzerTestOneInput(byte[] data) throws JMSException {
    for (String contentType : MessageWriter.OWN_CONTENT_TYPES) {
      readAll(MessageProperties.builder().contentType(contentType).build(), data);
    }
    MessageProperties properties;
    try {
      properties = MessageProperties.decode(new Decoder(data).getLongBytes());
    } catch (MalformedDataException refusedByTheBroker) {
      return;
    }
    readAll(properties, data);
  }

  static JmsMessage read(MessageProperties properties, byte[] body) {
    Delivery delivery = new Arrival(new Message(ADDRESS, properties, body), 1, 0, false, 0);
    return MessageReader.read(delivery, null, AllowedClasses.DEFAULT, null);
  }

  private static void readAll(MessageProperties properties, byte[] body) throws JMSException {
    JmsMessage message = read(properties, body);
    message.getJMSReplyTo();
    for (String name : Collections.list(message.getPropertyNames())) {
      message.getStringProperty(name);
    }
    message.isBodyAssignableTo(Object.class);
    try {
      MessageWriter.write(message, Location.of(ADDRESS), "/", SendOptions.DEFAULT, null);
    } catch (MessageFormatException tooLong) {
      // Bytes that were not UTF-8 grow as they are decoded.
    }
  }
}
