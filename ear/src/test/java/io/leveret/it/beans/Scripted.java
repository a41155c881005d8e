package io.leveret.it.beans;

import jakarta.annotation.Resource;
import jakarta.ejb.MessageDrivenContext;
import jakarta.inject.Inject;
import jakarta.jms.JMSConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** Reports each delivery to the queue that the message names, and then does as its text says. */
abstract class Scripted implements MessageListener {
  @Inject
  @JMSConnectionFactory("java:app/jms/factory")
  JMSContext jms;

  @Resource MessageDrivenContext context;

  @Override
  public void onMessage(Message message) {
    try {
      String script = message.getBody(String.class);
      int attempt = message.getIntProperty("JMSXDeliveryCount");
      jms.createProducer()
          .setJMSCorrelationID(message.getJMSCorrelationID())
          .setProperty("attempt", attempt)
          .setProperty("redelivered", message.getJMSRedelivered())
          .send(message.getJMSReplyTo(), script);
      boolean fail = script.endsWith("always") || attempt == 1;
      if (fail && script.startsWith("throw")) {
        throw new IllegalArgumentException("told to throw");
      } else if (fail && script.startsWith("roll back")) {
        context.setRollbackOnly();
      }
    } catch (JMSException e) {
      throw new AssertionError(e);
    }
  }
}
