package io.leveret.it.beans;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** It has no transaction, and only its mappedName says what it reads. */
@MessageDriven(
    mappedName = "plain",
    activationConfig =
        @ActivationConfigProperty(
            propertyName = "endpointExceptionRedeliveryInterval",
            propertyValue = "20"))
@TransactionAttribute(TransactionAttributeType.NOT_SUPPORTED)
public class PlainBean extends Scripted implements MessageListener {
  @Override
  public void onMessage(Message message) {
    super.onMessage(message);
  }
}
