package io.leveret.it.beans;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.JMSConnectionFactory;
import jakarta.jms.JMSConnectionFactoryDefinition;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(propertyName = "destination", propertyValue = "for-sale"),
      @ActivationConfigProperty(
          propertyName = "connectionFactoryLookup",
          propertyValue = "java:app/jms/shop")
    })
@JMSConnectionFactoryDefinition(name = "java:app/jms/shop", properties = "vhost=shop")
public class ShopBean implements MessageListener {
  @Inject
  @JMSConnectionFactory("java:app/jms/shop")
  JMSContext jms;

  @Override
  public void onMessage(Message message) {
    jms.createProducer().send(jms.createQueue("sold"), message);
  }
}
