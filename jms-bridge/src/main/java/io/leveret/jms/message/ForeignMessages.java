package io.leveret.jms.message;

import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageEOFException;
import jakarta.jms.ObjectMessage;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.util.Enumeration;

/** Copies the body and properties of another provider's message. */
final class ForeignMessages {
  private ForeignMessages() {}

  static JmsMessage copy(Message foreign) throws JMSException {
    JmsMessage copy = withBodyOf(foreign);
    for (Enumeration<?> names = foreign.getPropertyNames(); names.hasMoreElements(); ) {
      String name = (String) names.nextElement();
      copy.setObjectProperty(name, foreign.getObjectProperty(name));
    }
    return copy;
  }

  private static JmsMessage withBodyOf(Message foreign) throws JMSException {
    if (foreign instanceof TextMessage text) {
      return new JmsTextMessage(text.getText());
    } else if (foreign instanceof BytesMessage bytes) {
      bytes.reset();
      byte[] body = new byte[Math.toIntExact(bytes.getBodyLength())];
      bytes.readBytes(body);
      return new JmsBytesMessage(body);
    } else if (foreign instanceof ObjectMessage object) {
      JmsObjectMessage copy = new JmsObjectMessage();
      copy.setObject(object.getObject());
      return copy;
    } else if (foreign instanceof MapMessage map) {
      JmsMapMessage copy = new JmsMapMessage();
      for (Enumeration<?> names = map.getMapNames(); names.hasMoreElements(); ) {
        String name = (String) names.nextElement();
        copy.setObject(name, map.getObject(name));
      }
      return copy;
    }
    return foreign instanceof StreamMessage stream ? copyOf(stream) : new JmsMessage();
  }

  private static JmsMessage copyOf(StreamMessage stream) throws JMSException {
    JmsStreamMessage copy = new JmsStreamMessage();
    stream.reset();
    try {
      while (true) {
        copy.writeObject(stream.readObject());
      }
    } catch (MessageEOFException end) {
      return copy;
    }
  }
}
