package io.leveret.adapter.bridge;

import io.leveret.jms.destination.LeveretDestination;
import io.leveret.jms.message.ForeignMessages;
import jakarta.jms.BytesMessage;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.naming.NamingException;

/** Sends on one side what was received on the other, for one batch. */
final class Copier {
  private static final String ORIGINAL_ID = "OriginalMessageID";
  private static final String ORIGINAL_REPLY_TO = "OriginalReplyTo";

  /** What a provider says about its own handling of a message. */
  private static final Pattern LOCAL_PROPERTY = Pattern.compile("JMSX(?!Group|AppID).*|_?_AMQ.*");

  /** JMS cannot tell the size of a map, a stream or an object. */
  private static final int GUESSED_BYTES = 16 << 10;

  private final boolean inbound;
  private final Provider provider;
  private final List<BridgeSpec> waysBack;

  /** Finding one may take a round trip. */
  private final Map<Destination, Optional<Destination>> replyTos = new HashMap<>();

  Copier(boolean inbound, Provider provider, List<BridgeSpec> waysBack) {
    this.inbound = inbound;
    this.provider = provider;
    this.waysBack = waysBack;
  }

  /** Sends a copy, and returns about how large it is. */
  long forward(Message message, End source, End target) throws JMSException {
    Message copy = blankLike(message, target.session);
    try {
      ForeignMessages.copyBody(message, copy);
      copyProperties(message, copy);
      copy.setJMSCorrelationID(message.getJMSCorrelationID());
      copy.setJMSType(message.getJMSType());
    } catch (JMSException | RuntimeException e) {
      throw (JMSException)
          new MessageFormatException("The message " + message.getJMSMessageID() + " cannot cross")
              .initCause(e);
    }
    Destination replyTo = message.getJMSReplyTo();
    if (replyTo != null) {
      Session theirs = (inbound ? source : target).session;
      Optional<Destination> there = replyTos.computeIfAbsent(replyTo, first -> find(first, theirs));
      if (there.isPresent()) {
        copy.setJMSReplyTo(there.get());
      } else {
        copy.setStringProperty(ORIGINAL_REPLY_TO, replyTo.toString());
      }
    }
    long expiry = message.getJMSExpiration();
    target
        .producer()
        .send(
            copy,
            message.getJMSDeliveryMode(),
            message.getJMSPriority(),
            expiry == 0 ? 0 : Math.max(1, expiry - System.currentTimeMillis()));
    return sizeOf(message);
  }

  private Optional<Destination> find(Destination replyTo, Session theirs) {
    try {
      return Optional.of(translate(replyTo, theirs));
    } catch (JMSException | IllegalArgumentException unknownThere) {
      return Optional.empty();
    }
  }

  /** Gives the near end of the bridge that leads to a destination, or else one of its name. */
  private Destination translate(Destination replyTo, Session theirs) throws JMSException {
    LeveretDestination named = LeveretDestination.from(replyTo);
    for (BridgeSpec back : waysBack) {
      try {
        Destination far = provider.destination(back.theirs(), theirs);
        if (inbound
            ? far.equals(replyTo) || named.equals(LeveretDestination.from(far))
            : named.equals(back.ours())) {
          return inbound ? back.ours() : far;
        }
      } catch (NamingException | JMSException e) {
        // That bridge reports its own fault.
      }
    }
    if (inbound) {
      return named;
    }
    return replyTo instanceof Queue queue
        ? theirs.createQueue(queue.getQueueName())
        : theirs.createTopic(((Topic) replyTo).getTopicName());
  }

  private static void copyProperties(Message from, Message to) throws JMSException {
    if (from.getJMSMessageID() != null) {
      to.setStringProperty(ORIGINAL_ID, from.getJMSMessageID());
    }
    for (Enumeration<?> names = from.getPropertyNames(); names.hasMoreElements(); ) {
      String name = (String) names.nextElement();
      Object value = LOCAL_PROPERTY.matcher(name).matches() ? null : from.getObjectProperty(name);
      try {
        if (value != null) {
          to.setObjectProperty(name, value);
        }
      } catch (JMSException | RuntimeException refused) {
        // Most providers take only what a selector could name, and AMQP has names like x-death.
        String plain = name.replaceAll("\\W", "_");
        boolean usable = !plain.equals(name) && !Character.isDigit(plain.charAt(0));
        to.setObjectProperty(usable ? plain : "_" + plain, value);
      }
    }
  }

  private static Message blankLike(Message message, Session session) throws JMSException {
    if (message instanceof TextMessage) {
      return session.createTextMessage();
    } else if (message instanceof BytesMessage) {
      return session.createBytesMessage();
    } else if (message instanceof ObjectMessage) {
      return session.createObjectMessage();
    } else if (message instanceof MapMessage) {
      return session.createMapMessage();
    }
    return message instanceof StreamMessage
        ? session.createStreamMessage()
        : session.createMessage();
  }

  private static long sizeOf(Message message) throws JMSException {
    if (message instanceof TextMessage text) {
      return text.getText() == null ? 0 : text.getText().length();
    }
    return message instanceof BytesMessage bytes ? bytes.getBodyLength() : GUESSED_BYTES;
  }
}
