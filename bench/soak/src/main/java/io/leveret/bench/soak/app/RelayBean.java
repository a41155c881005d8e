package io.leveret.bench.soak.app;

import jakarta.annotation.Resource;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.ejb.MessageDrivenContext;
import jakarta.inject.Inject;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import java.util.concurrent.ThreadLocalRandom;

/** Passes a queue's messages on, and rolls some first attempts back after the send. */
@MessageDriven(
    activationConfig =
        @ActivationConfigProperty(propertyName = "destination", propertyValue = "to-relay"))
@SuppressWarnings("NullAway.Init") // The container injects the fields.
public class RelayBean implements MessageListener {
  @Inject JMSContext jms;
  @Resource MessageDrivenContext container;

  @Override
  public void onMessage(Message message) {
    try {
      boolean first = !message.getJMSRedelivered();
      jms.createProducer().send(jms.createQueue("relayed"), message);
      if (first && ThreadLocalRandom.current().nextInt(50) == 0) {
        container.setRollbackOnly();
      }
    } catch (JMSException e) {
      throw new EJBException(e);
    }
  }
}
