package io.leveret.jms;

import io.leveret.jms.destination.LeveretDestination;
import io.leveret.jms.destination.Location;
import io.leveret.jms.link.Channels;
import io.leveret.jms.message.MessageWriter;
import io.leveret.jms.message.SendOptions;
import jakarta.jms.CompletionListener;
import jakarta.jms.Destination;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.Queue;
import jakarta.jms.QueueSender;
import jakarta.jms.Topic;
import jakarta.jms.TopicPublisher;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A producer, for one destination or for any. */
final class JmsProducer implements QueueSender, TopicPublisher {
  private final JmsSession session;
  private final @Nullable Destination destination;
  private SendOptions options = SendOptions.DEFAULT;
  private volatile boolean closed;

  JmsProducer(JmsSession session, @Nullable Destination destination) throws JMSException {
    if (destination != null) {
      LeveretDestination.from(destination);
    }
    this.session = session;
    this.destination = destination;
  }

  /** Sends, and returns once the broker has the message, or at once if there is a listener. */
  static void send(
      JmsSession session,
      @Nullable Destination destination,
      @Nullable Message message,
      SendOptions options,
      @Nullable CompletionListener listener)
      throws JMSException {
    session.checkOpen();
    if (message == null) {
      throw new MessageFormatException("The message is null");
    } else if (listener != null) {
      session.connection.checkUnmanaged("An asynchronous send");
    }
    Location target = LeveretDestination.from(destination).location();
    Channels channels = session.lease.channels();
    channels.awaitCredit(target, session::isClosed);
    channels.writer().stamp(message, Objects.requireNonNull(destination), options);
    String origin = target.isQueue() ? null : session.connection.origin();
    long notBeforeMs = options.deliveryDelay() > 0 ? message.getJMSDeliveryTime() : 0;
    io.leveret.broker.message.Message encoded =
        MessageWriter.write(message, target, channels.link().vhost(), options, origin);
    if (listener == null) {
      channels.sendAndWait(target, encoded, notBeforeMs);
    } else {
      session.asyncSends.add(channels.send(target, encoded, notBeforeMs), message, listener);
    }
  }

  @Override
  public void send(Message message) throws JMSException {
    send(session, own(), message, options(), null);
  }

  @Override
  public void send(Message message, CompletionListener listener) throws JMSException {
    send(session, own(), message, options(), required(listener));
  }

  @Override
  public void send(Message message, int mode, int priority, long timeToLive) throws JMSException {
    send(session, own(), message, options().with(mode, priority, timeToLive), null);
  }

  @Override
  public void send(
      Message message, int mode, int priority, long timeToLive, CompletionListener listener)
      throws JMSException {
    send(session, own(), message, options().with(mode, priority, timeToLive), required(listener));
  }

  @Override
  public void send(Destination to, Message message) throws JMSException {
    send(session, named(to), message, options(), null);
  }

  @Override
  public void send(Destination to, Message message, CompletionListener listener)
      throws JMSException {
    send(session, named(to), message, options(), required(listener));
  }

  @Override
  public void send(Destination to, Message message, int mode, int priority, long timeToLive)
      throws JMSException {
    send(session, named(to), message, options().with(mode, priority, timeToLive), null);
  }

  @Override
  public void send(
      Destination to,
      Message message,
      int mode,
      int priority,
      long timeToLive,
      CompletionListener listener)
      throws JMSException {
    send(
        session,
        named(to),
        message,
        options().with(mode, priority, timeToLive),
        required(listener));
  }

  @Override
  public void send(Queue to, Message message) throws JMSException {
    send((Destination) to, message);
  }

  @Override
  public void publish(Topic to, Message message) throws JMSException {
    send(to, message);
  }

  @Override
  public void publish(Message message) throws JMSException {
    send(message);
  }

  @Override
  public void send(Queue to, Message message, int mode, int priority, long timeToLive)
      throws JMSException {
    send((Destination) to, message, mode, priority, timeToLive);
  }

  @Override
  public void publish(Topic to, Message message, int mode, int priority, long timeToLive)
      throws JMSException {
    send(to, message, mode, priority, timeToLive);
  }

  @Override
  public void publish(Message message, int mode, int priority, long timeToLive)
      throws JMSException {
    send(message, mode, priority, timeToLive);
  }

  @Override
  public int getDeliveryMode() throws JMSException {
    return options().deliveryMode();
  }

  @Override
  public void setDeliveryMode(int value) throws JMSException {
    options = options().withMode(value);
  }

  @Override
  public int getPriority() throws JMSException {
    return options().priority();
  }

  @Override
  public void setPriority(int value) throws JMSException {
    options = options().withPriority(value);
  }

  @Override
  public long getTimeToLive() throws JMSException {
    return options().timeToLive();
  }

  @Override
  public void setTimeToLive(long value) throws JMSException {
    options = options().withTimeToLive(value);
  }

  @Override
  public long getDeliveryDelay() throws JMSException {
    return options().deliveryDelay();
  }

  @Override
  public void setDeliveryDelay(long value) throws JMSException {
    options = options().withDelay(value);
  }

  @Override
  public boolean getDisableMessageID() throws JMSException {
    return options().withoutId();
  }

  @Override
  public void setDisableMessageID(boolean value) throws JMSException {
    options = options().withIdDisabled(value);
  }

  @Override
  public boolean getDisableMessageTimestamp() throws JMSException {
    return options().withoutTimestamp();
  }

  @Override
  public void setDisableMessageTimestamp(boolean value) throws JMSException {
    options = options().withTimestampDisabled(value);
  }

  @Override
  public @Nullable Destination getDestination() throws JMSException {
    checkOpen();
    return destination;
  }

  @Override
  public @Nullable Queue getQueue() throws JMSException {
    return (Queue) getDestination();
  }

  @Override
  public @Nullable Topic getTopic() throws JMSException {
    return (Topic) getDestination();
  }

  @Override
  public void close() throws JMSException {
    session.asyncSends.checkNotInListener("close its producer");
    session.asyncSends.awaitAll();
    closed = true;
  }

  private Destination own() {
    if (destination == null) {
      throw new UnsupportedOperationException(
          "The producer has no destination, so each send must name one");
    }
    return destination;
  }

  private @Nullable Destination named(@Nullable Destination given) {
    if (destination != null) {
      throw new UnsupportedOperationException(
          "The producer has a destination, so a send must not name one");
    }
    return given;
  }

  private static CompletionListener required(@Nullable CompletionListener listener) {
    if (listener == null) {
      throw new IllegalArgumentException("The CompletionListener is null");
    }
    return listener;
  }

  private SendOptions options() throws IllegalStateException {
    checkOpen();
    return options;
  }

  private void checkOpen() throws IllegalStateException {
    session.checkOpen();
    if (closed) {
      throw new IllegalStateException("The producer is closed");
    }
  }
}
