package io.leveret.it.relay;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** Its subscription has the name that the server gives the MDB, which all nodes must agree on. */
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(propertyName = "destination", propertyValue = "orders"),
      @ActivationConfigProperty(
          propertyName = "destinationType",
          propertyValue = "jakarta.jms.Topic"),
      @ActivationConfigProperty(propertyName = "subscriptionDurability", propertyValue = "Durable"),
      @ActivationConfigProperty(propertyName = "clientId", propertyValue = "shop")
    })
public class SubscriberBean implements MessageListener {
  @Inject JMSContext jms;

  @Override
  public void onMessage(Message message) {
    jms.createProducer().send(jms.createQueue("noted"), message);
  }
}
