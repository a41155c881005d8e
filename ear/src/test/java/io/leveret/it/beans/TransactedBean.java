package io.leveret.it.beans;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.jms.JMSConnectionFactoryDefinition;
import jakarta.jms.JMSDestinationDefinition;
import jakarta.jms.MessageListener;

@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(
          propertyName = "destinationLookup",
          propertyValue = "java:app/jms/transacted"),
      @ActivationConfigProperty(propertyName = "maxAttempts", propertyValue = "3"),
      @ActivationConfigProperty(propertyName = "initialRedeliveryDelay", propertyValue = "20")
    })
@JMSDestinationDefinition(
    name = "java:app/jms/transacted",
    interfaceName = "jakarta.jms.Queue",
    destinationName = "transacted")
@JMSConnectionFactoryDefinition(name = "java:app/jms/factory")
public class TransactedBean extends Scripted implements MessageListener {}
