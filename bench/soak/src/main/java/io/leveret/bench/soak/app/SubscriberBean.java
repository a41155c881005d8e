package io.leveret.bench.soak.app;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJB;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** Passes a durable subscription's messages on, with some JMS churn for each. */
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(propertyName = "destination", propertyValue = "news"),
      @ActivationConfigProperty(
          propertyName = "destinationType",
          propertyValue = "jakarta.jms.Topic"),
      @ActivationConfigProperty(propertyName = "subscriptionDurability", propertyValue = "Durable")
    })
@SuppressWarnings("NullAway.Init") // The container injects the fields.
public class SubscriberBean implements MessageListener {
  @Inject JMSContext jms;
  @EJB JmsChurn churn;

  @Override
  public void onMessage(Message message) {
    churn.once();
    jms.createProducer().send(jms.createQueue("noted"), message);
  }
}
