package io.leveret.example;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** Notes everything that happens to an order. */
@MessageDriven(
    activationConfig =
        @ActivationConfigProperty(
            propertyName = "destination",
            propertyValue = "/queues/order-audit?exchange=orders&key=order.#"))
public class AuditBean implements MessageListener {
  @Inject private Activity activity;

  @Override
  public void onMessage(Message order) {
    try {
      activity.add("order-audit", "Audited", Orders.text(order), false);
    } catch (JMSException e) {
      throw new JMSRuntimeException(e.getMessage(), e.getErrorCode(), e);
    }
  }
}
