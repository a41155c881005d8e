package io.leveret.jms;

import static io.leveret.jms.link.Failures.runUnchecked;
import static io.leveret.jms.link.Failures.unchecked;
import static io.leveret.jms.link.Failures.uncheckedOrNull;

import io.leveret.jms.message.JmsMessage;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The properties and header fields that a JMSProducer puts on each message. */
abstract class ProducerTemplate implements JMSProducer {
  private final JmsMessage template = new JmsMessage();

  final void applyTo(Message message) throws JMSException {
    for (String name : getPropertyNames()) {
      message.setObjectProperty(name, template.getObjectProperty(name));
    }
    if (getJMSCorrelationID() != null) {
      message.setJMSCorrelationID(getJMSCorrelationID());
    }
    if (getJMSType() != null) {
      message.setJMSType(getJMSType());
    }
    if (getJMSReplyTo() != null) {
      message.setJMSReplyTo(getJMSReplyTo());
    }
  }

  @Override
  public JMSProducer setProperty(String name, boolean value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public boolean getBooleanProperty(String name) {
    return unchecked(() -> template.getBooleanProperty(name));
  }

  @Override
  public JMSProducer setProperty(String name, byte value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public byte getByteProperty(String name) {
    return unchecked(() -> template.getByteProperty(name));
  }

  @Override
  public JMSProducer setProperty(String name, short value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public short getShortProperty(String name) {
    return unchecked(() -> template.getShortProperty(name));
  }

  @Override
  public JMSProducer setProperty(String name, int value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public int getIntProperty(String name) {
    return unchecked(() -> template.getIntProperty(name));
  }

  @Override
  public JMSProducer setProperty(String name, long value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public long getLongProperty(String name) {
    return unchecked(() -> template.getLongProperty(name));
  }

  @Override
  public JMSProducer setProperty(String name, float value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public float getFloatProperty(String name) {
    return unchecked(() -> template.getFloatProperty(name));
  }

  @Override
  public JMSProducer setProperty(String name, double value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public double getDoubleProperty(String name) {
    return unchecked(() -> template.getDoubleProperty(name));
  }

  @Override
  public JMSProducer setProperty(String name, @Nullable String value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public @Nullable String getStringProperty(String name) {
    return uncheckedOrNull(() -> template.getStringProperty(name));
  }

  @Override
  public JMSProducer setProperty(String name, @Nullable Object value) {
    runUnchecked(() -> template.setObjectProperty(name, value));
    return this;
  }

  @Override
  public @Nullable Object getObjectProperty(String name) {
    return template.getObjectProperty(name);
  }

  @Override
  public JMSProducer setJMSCorrelationID(@Nullable String value) {
    template.setJMSCorrelationID(value);
    return this;
  }

  @Override
  public @Nullable String getJMSCorrelationID() {
    return template.getJMSCorrelationID();
  }

  @Override
  public JMSProducer setJMSCorrelationIDAsBytes(byte @Nullable [] value) {
    template.setJMSCorrelationIDAsBytes(value);
    return this;
  }

  @Override
  public byte @Nullable [] getJMSCorrelationIDAsBytes() {
    return template.getJMSCorrelationIDAsBytes();
  }

  @Override
  public JMSProducer setJMSType(@Nullable String value) {
    template.setJMSType(value);
    return this;
  }

  @Override
  public @Nullable String getJMSType() {
    return template.getJMSType();
  }

  @Override
  public JMSProducer setJMSReplyTo(@Nullable Destination value) {
    template.setJMSReplyTo(value);
    return this;
  }

  @Override
  public @Nullable Destination getJMSReplyTo() {
    return template.getJMSReplyTo();
  }

  @Override
  public JMSProducer clearProperties() {
    template.clearProperties();
    return this;
  }

  @Override
  public boolean propertyExists(String name) {
    return template.propertyExists(name);
  }

  @Override
  public Set<String> getPropertyNames() {
    return template.propertyNames();
  }
}
