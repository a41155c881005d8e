package io.leveret.bench.soak.app;

import static java.util.Objects.requireNonNull;

import jakarta.annotation.Resource;
import jakarta.ejb.Stateless;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import java.util.UUID;

/**
 * Uses a temporary queue, selectors and subscriptions, each under a name that never comes again.
 */
@Stateless
@TransactionAttribute(TransactionAttributeType.NOT_SUPPORTED)
@SuppressWarnings("NullAway.Init") // The container injects the field.
public class JmsChurn {
  private static final long PATIENCE_MS = 60_000;

  @Resource ConnectionFactory factory;

  public void once() {
    String name = UUID.randomUUID().toString();
    try (JMSContext jms = factory.createContext()) {
      Queue replies = jms.createTemporaryQueue();
      Topic topic = jms.createTopic("churn." + name);
      JMSConsumer reply = jms.createConsumer(replies, "JMSCorrelationID = '" + name + "'");
      JMSConsumer plain = jms.createConsumer(topic, "name = '" + name + "'");
      jms.createSharedConsumer(topic, name); // It leaves its message unread.
      jms.createProducer().setJMSCorrelationID(name).send(replies, name);
      jms.createProducer().setProperty("name", name).send(topic, name);
      requireNonNull(reply.receive(PATIENCE_MS), "no reply came");
      requireNonNull(plain.receive(PATIENCE_MS), "the subscriber got nothing");
    }
  }
}
