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
public final class ForeignMessages {
  private ForeignMessages() {}

  static JmsMessage copy(Message foreign) throws JMSException {
    JmsMessage copy = blankLike(foreign);
    copyBody(foreign, copy);
    for (Enumeration<?> names = foreign.getPropertyNames(); names.hasMoreElements(); ) {
      String name = (String) names.nextElement();
      copy.setObjectProperty(name, foreign.getObjectProperty(name));
    }
    return copy;
  }

  /** Gives a new message the body of one of the same type. Either may be any provider's. */
  public static void copyBody(Message from, Message to) throws JMSException {
    if (from instanceof TextMessage text) {
      ((TextMessage) to).setText(text.getText());
    } else if (from instanceof BytesMessage bytes) {
      bytes.reset();
      byte[] body = new byte[Math.toIntExact(bytes.getBodyLength())];
      bytes.readBytes(body);
      ((BytesMessage) to).writeBytes(body);
    } else if (from instanceof ObjectMessage object) {
      ((ObjectMessage) to).setObject(object.getObject());
    } else if (from instanceof MapMessage map) {
      for (Enumeration<?> names = map.getMapNames(); names.hasMoreElements(); ) {
        String name = (String) names.nextElement();
        ((MapMessage) to).setObject(name, map.getObject(name));
      }
    } else if (from instanceof StreamMessage stream) {
      copyValues(stream, (StreamMessage) to);
    }
  }

  private static JmsMessage blankLike(Message foreign) {
    if (foreign instanceof TextMessage) {
      return new JmsTextMessage(null);
    } else if (foreign instanceof BytesMessage) {
      return new JmsBytesMessage();
    } else if (foreign instanceof ObjectMessage) {
      return new JmsObjectMessage();
    } else if (foreign instanceof MapMessage) {
      return new JmsMapMessage();
    }
    return foreign instanceof StreamMessage ? new JmsStreamMessage() : new JmsMessage();
  }

  private static void copyValues(StreamMessage from, StreamMessage to) throws JMSException {
    from.reset();
    try {
      while (true) {
        to.writeObject(from.readObject());
      }
    } catch (MessageEOFException end) {
      // JMS has no other way to find it.
    }
  }
}
