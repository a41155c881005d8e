package io.leveret.it.beans;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

@MessageDriven(
    activationConfig =
        @ActivationConfigProperty(
            propertyName = "destination",
            propertyValue = "/queues/log?offset=40"))
public class StreamBean implements MessageListener {
  @Inject JMSContext jms;

  @Override
  public void onMessage(Message message) {
    jms.createProducer().send(jms.createQueue("replayed"), message);
  }
}
