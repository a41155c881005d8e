package io.leveret.jms;

import static io.leveret.jms.link.Failures.runUnchecked;
import static io.leveret.jms.link.Failures.unchecked;

import io.leveret.jms.message.JmsBytesMessage;
import io.leveret.jms.message.JmsMapMessage;
import io.leveret.jms.message.JmsTextMessage;
import io.leveret.jms.message.SendOptions;
import jakarta.jms.BytesMessage;
import jakarta.jms.CompletionListener;
import jakarta.jms.Destination;
import jakarta.jms.JMSProducer;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The simplified API's producer. */
final class ContextProducer extends ProducerTemplate {
  private final JmsContext context;
  private SendOptions options = SendOptions.DEFAULT;
  private @Nullable CompletionListener listener;

  ContextProducer(JmsContext context) {
    this.context = context;
  }

  @Override
  public JMSProducer send(Destination destination, @Nullable Message message) {
    runUnchecked(
        () -> {
          if (message != null) {
            applyTo(message);
          }
          JmsProducer.send(context.session(), destination, message, options, listener);
        });
    return this;
  }

  @Override
  public JMSProducer send(Destination destination, @Nullable String body) {
    return send(destination, new JmsTextMessage(body));
  }

  @Override
  public JMSProducer send(Destination destination, @Nullable Map<String, Object> body) {
    MapMessage message = new JmsMapMessage();
    if (body != null) {
      body.forEach((name, value) -> runUnchecked(() -> message.setObject(name, value)));
    }
    return send(destination, message);
  }

  @Override
  public JMSProducer send(Destination destination, byte @Nullable [] body) {
    BytesMessage message = new JmsBytesMessage();
    if (body != null) {
      runUnchecked(() -> message.writeBytes(body));
    }
    return send(destination, message);
  }

  @Override
  public JMSProducer send(Destination destination, @Nullable Serializable body) {
    return send(destination, context.createObjectMessage(body));
  }

  @Override
  public JMSProducer setAsync(@Nullable CompletionListener listener) {
    if (listener != null) {
      runUnchecked(() -> context.session().connection.checkUnmanaged("An asynchronous send"));
    }
    this.listener = listener;
    return this;
  }

  @Override
  public @Nullable CompletionListener getAsync() {
    return listener;
  }

  @Override
  public int getDeliveryMode() {
    return options.deliveryMode();
  }

  @Override
  public JMSProducer setDeliveryMode(int value) {
    options = unchecked(() -> options.withMode(value));
    return this;
  }

  @Override
  public int getPriority() {
    return options.priority();
  }

  @Override
  public JMSProducer setPriority(int value) {
    options = unchecked(() -> options.withPriority(value));
    return this;
  }

  @Override
  public long getTimeToLive() {
    return options.timeToLive();
  }

  @Override
  public JMSProducer setTimeToLive(long value) {
    options = unchecked(() -> options.withTimeToLive(value));
    return this;
  }

  @Override
  public long getDeliveryDelay() {
    return options.deliveryDelay();
  }

  @Override
  public JMSProducer setDeliveryDelay(long value) {
    options = unchecked(() -> options.withDelay(value));
    return this;
  }

  @Override
  public boolean getDisableMessageID() {
    return options.withoutId();
  }

  @Override
  public JMSProducer setDisableMessageID(boolean value) {
    options = options.withIdDisabled(value);
    return this;
  }

  @Override
  public boolean getDisableMessageTimestamp() {
    return options.withoutTimestamp();
  }

  @Override
  public JMSProducer setDisableMessageTimestamp(boolean value) {
    options = options.withTimestampDisabled(value);
    return this;
  }
}
