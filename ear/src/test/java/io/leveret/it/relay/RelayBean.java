package io.leveret.it.relay;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.JMSConnectionFactory;
import jakarta.jms.JMSConnectionFactoryDefinition;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

@MessageDriven(
    activationConfig =
        @ActivationConfigProperty(propertyName = "destination", propertyValue = "in"))
@JMSConnectionFactoryDefinition(name = "java:app/jms/relay")
public class RelayBean implements MessageListener {
  @Inject
  @JMSConnectionFactory("java:app/jms/relay")
  JMSContext jms;

  @Override
  public void onMessage(Message message) {
    jms.createProducer().send(jms.createQueue("out"), message);
  }
}
