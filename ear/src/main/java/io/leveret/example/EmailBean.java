package io.leveret.example;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** Answers each new order. The answer goes out only if the order's transaction commits. */
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(
          propertyName = "destination",
          propertyValue = "/queues/order-email?exchange=orders&key=order.created"),
      @ActivationConfigProperty(propertyName = "maxAttempts", propertyValue = "3")
    })
public class EmailBean implements MessageListener {
  @Inject private JMSContext jms;

  @Inject private Activity activity;

  @Override
  public void onMessage(Message order) {
    try {
      String text = Orders.text(order);
      if (text.contains("poison")) {
        activity.add(
            "order-email",
            "Threw on attempt " + order.getIntProperty("JMSXDeliveryCount"),
            text,
            true);
        throw new IllegalArgumentException("This order is poison");
      }
      if (order.getJMSReplyTo() != null) {
        jms.createProducer()
            .setJMSCorrelationID(order.getJMSCorrelationID())
            .send(order.getJMSReplyTo(), "Emailed: " + text);
      }
      activity.add("order-email", "Emailed", text, false);
    } catch (JMSException e) {
      throw new JMSRuntimeException(e.getMessage(), e.getErrorCode(), e);
    }
  }
}
