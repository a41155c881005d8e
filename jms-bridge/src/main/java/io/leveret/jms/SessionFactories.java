package io.leveret.jms;

import io.leveret.jms.destination.LeveretDestination;
import io.leveret.jms.destination.LeveretQueue;
import io.leveret.jms.destination.LeveretTopic;
import io.leveret.jms.destination.Location;
import io.leveret.jms.link.Source;
import io.leveret.jms.message.JmsBytesMessage;
import io.leveret.jms.message.JmsMapMessage;
import io.leveret.jms.message.JmsMessage;
import io.leveret.jms.message.JmsObjectMessage;
import io.leveret.jms.message.JmsStreamMessage;
import io.leveret.jms.message.JmsTextMessage;
import jakarta.jms.BytesMessage;
import jakarta.jms.Destination;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.QueueReceiver;
import jakarta.jms.QueueSender;
import jakarta.jms.QueueSession;
import jakarta.jms.StreamMessage;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import jakarta.jms.TopicPublisher;
import jakarta.jms.TopicSession;
import jakarta.jms.TopicSubscriber;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** The half of a session that makes messages, destinations, producers, consumers and browsers. */
abstract class SessionFactories implements QueueSession, TopicSession {
  final JmsConnection connection;
  final Lease lease;
  private final Domain domain;

  SessionFactories(JmsConnection connection, Lease lease, Domain domain) {
    this.connection = connection;
    this.lease = lease;
    this.domain = domain;
  }

  abstract void checkOpen() throws IllegalStateException;

  abstract JmsSession session();

  private <T> T ifOpen(T made) throws IllegalStateException {
    checkOpen();
    return made;
  }

  private void require(Domain needed) throws IllegalStateException {
    checkOpen();
    domain.require(needed);
  }

  @Override
  public Message createMessage() throws JMSException {
    return ifOpen(new JmsMessage());
  }

  @Override
  public BytesMessage createBytesMessage() throws JMSException {
    return ifOpen(new JmsBytesMessage());
  }

  @Override
  public MapMessage createMapMessage() throws JMSException {
    return ifOpen(new JmsMapMessage());
  }

  @Override
  public StreamMessage createStreamMessage() throws JMSException {
    return ifOpen(new JmsStreamMessage());
  }

  @Override
  public ObjectMessage createObjectMessage() throws JMSException {
    return ifOpen(new JmsObjectMessage());
  }

  @Override
  public TextMessage createTextMessage() throws JMSException {
    return createTextMessage(null);
  }

  @Override
  public TextMessage createTextMessage(@Nullable String text) throws JMSException {
    return ifOpen(new JmsTextMessage(text));
  }

  @Override
  public QueueSender createSender(@Nullable Queue queue) throws JMSException {
    return createProducer(queue);
  }

  @Override
  public TopicPublisher createPublisher(@Nullable Topic topic) throws JMSException {
    return createProducer(topic);
  }

  @Override
  public MessageConsumer createConsumer(Destination destination) throws JMSException {
    return createConsumer(destination, null, false);
  }

  @Override
  public MessageConsumer createConsumer(Destination destination, @Nullable String selector)
      throws JMSException {
    return createConsumer(destination, selector, false);
  }

  @Override
  public QueueReceiver createReceiver(Queue queue) throws JMSException {
    return createConsumer(queue, null, false);
  }

  @Override
  public QueueReceiver createReceiver(Queue queue, @Nullable String selector) throws JMSException {
    return createConsumer(queue, selector, false);
  }

  @Override
  public TopicSubscriber createSubscriber(Topic topic) throws JMSException {
    return createConsumer(topic, null, false);
  }

  @Override
  public TopicSubscriber createSubscriber(Topic topic, @Nullable String selector, boolean noLocal)
      throws JMSException {
    return createConsumer(topic, selector, noLocal);
  }

  @Override
  public TopicSubscriber createDurableSubscriber(Topic topic, String name) throws JMSException {
    return createDurableConsumer(topic, name, null, false);
  }

  @Override
  public TopicSubscriber createDurableSubscriber(
      Topic topic, String name, @Nullable String selector, boolean noLocal) throws JMSException {
    return createDurableConsumer(topic, name, selector, noLocal);
  }

  @Override
  public MessageConsumer createDurableConsumer(Topic topic, String name) throws JMSException {
    return createDurableConsumer(topic, name, null, false);
  }

  @Override
  public MessageConsumer createSharedConsumer(Topic topic, String name) throws JMSException {
    return createSharedConsumer(topic, name, null);
  }

  @Override
  public MessageConsumer createSharedDurableConsumer(Topic topic, String name) throws JMSException {
    return createSharedDurableConsumer(topic, name, null);
  }

  @Override
  public QueueBrowser createBrowser(Queue queue) throws JMSException {
    return createBrowser(queue, null);
  }

  @Override
  public ObjectMessage createObjectMessage(@Nullable Serializable object) throws JMSException {
    ObjectMessage message = createObjectMessage();
    message.setObject(object);
    return message;
  }

  @Override
  public Queue createQueue(String name) throws JMSException {
    require(Domain.QUEUES);
    return (Queue) LeveretDestination.from(new LeveretQueue(name));
  }

  @Override
  public Topic createTopic(String name) throws JMSException {
    require(Domain.TOPICS);
    return (Topic) LeveretDestination.from(new LeveretTopic(name));
  }

  @Override
  public TemporaryQueue createTemporaryQueue() throws JMSException {
    require(Domain.QUEUES);
    return connection.temporaries.createQueue(lease.channels());
  }

  @Override
  public TemporaryTopic createTemporaryTopic() throws JMSException {
    require(Domain.TOPICS);
    return connection.temporaries.createTopic(lease.channels());
  }

  @Override
  public JmsProducer createProducer(@Nullable Destination destination) throws JMSException {
    checkOpen();
    return new JmsProducer(session(), destination);
  }

  @Override
  public JmsConsumer createConsumer(
      Destination destination, @Nullable String selector, boolean noLocal) throws JMSException {
    return session().consumers.open(destination, source(destination, selector, noLocal));
  }

  @Override
  public JmsConsumer createDurableConsumer(
      Topic topic, String name, @Nullable String selector, boolean noLocal) throws JMSException {
    require(Domain.TOPICS);
    LeveretDestination.from(topic);
    if (connection.clientId() == null) {
      throw new IllegalStateException(
          "A durable subscription that is not shared needs a client id");
    }
    return subscribe(topic, source(topic, selector, noLocal), name, true, false);
  }

  @Override
  public MessageConsumer createSharedConsumer(Topic topic, String name, @Nullable String selector)
      throws JMSException {
    return subscribe(topic, source(topic, selector, false), name, false, true);
  }

  @Override
  public MessageConsumer createSharedDurableConsumer(
      Topic topic, String name, @Nullable String selector) throws JMSException {
    return subscribe(topic, source(topic, selector, false), name, true, true);
  }

  @Override
  public QueueBrowser createBrowser(Queue queue, @Nullable String selector) throws JMSException {
    require(Domain.QUEUES);
    return new JmsBrowser(session(), queue, source(queue, selector, false));
  }

  @Override
  public void unsubscribe(String name) throws JMSException {
    require(Domain.TOPICS);
    Source.unsubscribe(lease.channels(), connection.clientId(), name);
  }

  private Source source(Destination destination, @Nullable String selector, boolean noLocal)
      throws JMSException {
    checkOpen();
    Location location = LeveretDestination.from(destination).location();
    connection.temporaries.checkMayConsume(location);
    return Source.of(
        location, selector, noLocal && !location.isQueue() ? connection.origin() : null);
  }

  private JmsConsumer subscribe(
      Topic topic, Source source, String name, boolean durable, boolean shared)
      throws JMSException {
    require(Domain.TOPICS);
    return session()
        .consumers
        .open(topic, source.named(connection.clientId(), name, durable, shared));
  }
}
