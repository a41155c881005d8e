package io.leveret.ee8;

import javax.ejb.ActivationConfigProperty;
import javax.ejb.EJBException;
import javax.ejb.MessageDriven;
import javax.inject.Inject;
import javax.jms.JMSContext;
import javax.jms.JMSDestinationDefinition;
import javax.jms.JMSException;
import javax.jms.Message;
import javax.jms.MessageListener;

/** Answers a request, and then fails if it says "poison". It names no provider. */
@JMSDestinationDefinition(
    name = "java:app/jms/requests",
    interfaceName = "javax.jms.Queue",
    destinationName = "requests")
@MessageDriven(
    mappedName = "java:app/jms/requests",
    activationConfig = {
      @ActivationConfigProperty(
          propertyName = "destinationType",
          propertyValue = "javax.jms.Queue"),
      @ActivationConfigProperty(propertyName = "maxAttempts", propertyValue = "1")
    })
public class EchoBean implements MessageListener {
  @Inject JMSContext jms;

  @Override
  public void onMessage(Message request) {
    try {
      String text = request.getBody(String.class);
      jms.createProducer().send(request.getJMSReplyTo(), "echo " + text);
      if (text.equals("poison")) {
        throw new IllegalArgumentException("it is poison");
      }
    } catch (JMSException e) {
      throw new EJBException(e);
    }
  }
}
