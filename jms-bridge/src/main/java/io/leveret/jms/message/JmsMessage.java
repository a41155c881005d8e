package io.leveret.jms.message;

import io.leveret.broker.selector.JmsHeaders;
import io.leveret.broker.session.Delivery;
import jakarta.jms.JMSException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageNotReadableException;
import jakarta.jms.MessageNotWriteableException;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A message's properties, and by itself the message that has no body. */
public class JmsMessage extends MessageHeaders {
  static final String CONTENT_TYPE = "application/x-jms-message";
  static final byte[] NO_BYTES = {};

  private @Nullable Map<String, @Nullable Object> properties;
  private @Nullable Acknowledger acknowledger;
  private boolean propertiesReadOnly;
  boolean bodyReadOnly;

  /** What {@link Message#acknowledge} calls. */
  public interface Acknowledger {
    void acknowledge() throws JMSException;
  }

  final void received(Delivery from, @Nullable String fromVhost, @Nullable Acknowledger session) {
    vhost = fromVhost;
    delivery = from;
    acknowledger = session;
    propertiesReadOnly = true;
    bodyReadOnly = true;
  }

  /** Returns the values as AMQP had them, so that a forwarded message keeps their types. */
  final Map<String, @Nullable Object> properties() {
    if (properties == null) {
      properties = delivery == null ? new LinkedHashMap<>() : MessageReader.properties(delivery);
    }
    return properties;
  }

  /** Returns the content type to send, unless a property gives another. */
  @Nullable String contentType() {
    return CONTENT_TYPE;
  }

  /** Returns the body to send, which nobody changes afterwards; null if none was set. */
  byte @Nullable [] encodeBody() throws JMSException {
    return NO_BYTES;
  }

  /** Returns what {@link #getBody} gives. */
  @Nullable Object body() throws JMSException {
    return null;
  }

  final void checkWritable() throws MessageNotWriteableException {
    if (bodyReadOnly) {
      throw new MessageNotWriteableException("The body is read-only until clearBody()");
    }
  }

  final void checkReadable() throws MessageNotReadableException {
    if (!bodyReadOnly) {
      throw new MessageNotReadableException("The body is write-only until reset()");
    }
  }

  @Override
  public void acknowledge() throws JMSException {
    if (acknowledger != null) {
      acknowledger.acknowledge();
    }
  }

  @Override
  public void clearBody() throws JMSException {
    bodyReadOnly = false;
  }

  @Override
  public <T> @Nullable T getBody(Class<T> type) throws JMSException {
    Object body = body();
    if (body != null && !type.isInstance(body)) {
      throw new MessageFormatException(
          "The body is a %s, not a %s"
              .formatted(body.getClass().getTypeName(), type.getTypeName()));
    }
    return type.cast(body);
  }

  @Override
  @SuppressWarnings("rawtypes") // The interface has the raw type.
  public boolean isBodyAssignableTo(Class type) throws JMSException {
    try {
      Object body = body();
      return body == null || type.isInstance(body);
    } catch (MessageFormatException e) {
      return false;
    }
  }

  @Override
  public void clearProperties() {
    properties = new LinkedHashMap<>();
    propertiesReadOnly = false;
  }

  @Override
  public boolean propertyExists(String name) {
    return properties().containsKey(name);
  }

  /** Returns a live view that cannot be changed. */
  public final Set<String> propertyNames() {
    return Collections.unmodifiableSet(properties().keySet());
  }

  @Override
  public Enumeration<String> getPropertyNames() {
    return Collections.enumeration(List.copyOf(properties().keySet()));
  }

  @Override
  public @Nullable Object getObjectProperty(String name) {
    // Most receivers ask for one or two, which is far less work than decoding them all.
    return JmsHeaders.toProperty(
        properties == null && delivery != null && MessageReader.isPlainHeader(name)
            ? delivery.message().properties().headers().get(name)
            : properties().get(name));
  }

  @Override
  public void setObjectProperty(String name, @Nullable Object value) throws JMSException {
    Conversions.checkProperty(name, value);
    if (propertiesReadOnly) {
      throw new MessageNotWriteableException(
          "The properties are read-only until clearProperties()");
    }
    properties().put(name, value);
  }

  @Override
  public boolean getBooleanProperty(String name) throws JMSException {
    return Conversions.toBoolean(getObjectProperty(name));
  }

  @Override
  public void setBooleanProperty(String name, boolean value) throws JMSException {
    setObjectProperty(name, value);
  }

  @Override
  public byte getByteProperty(String name) throws JMSException {
    return Conversions.toByte(getObjectProperty(name));
  }

  @Override
  public void setByteProperty(String name, byte value) throws JMSException {
    setObjectProperty(name, value);
  }

  @Override
  public short getShortProperty(String name) throws JMSException {
    return Conversions.toShort(getObjectProperty(name));
  }

  @Override
  public void setShortProperty(String name, short value) throws JMSException {
    setObjectProperty(name, value);
  }

  @Override
  public int getIntProperty(String name) throws JMSException {
    return Conversions.toInt(getObjectProperty(name));
  }

  @Override
  public void setIntProperty(String name, int value) throws JMSException {
    setObjectProperty(name, value);
  }

  @Override
  public long getLongProperty(String name) throws JMSException {
    return Conversions.toLong(getObjectProperty(name));
  }

  @Override
  public void setLongProperty(String name, long value) throws JMSException {
    setObjectProperty(name, value);
  }

  @Override
  public float getFloatProperty(String name) throws JMSException {
    return Conversions.toFloat(getObjectProperty(name));
  }

  @Override
  public void setFloatProperty(String name, float value) throws JMSException {
    setObjectProperty(name, value);
  }

  @Override
  public double getDoubleProperty(String name) throws JMSException {
    return Conversions.toDouble(getObjectProperty(name));
  }

  @Override
  public void setDoubleProperty(String name, double value) throws JMSException {
    setObjectProperty(name, value);
  }

  @Override
  public @Nullable String getStringProperty(String name) throws JMSException {
    return Conversions.toText(getObjectProperty(name));
  }

  @Override
  public void setStringProperty(String name, @Nullable String value) throws JMSException {
    setObjectProperty(name, value);
  }

  @Override
  public String toString() {
    return getClass().getSimpleName() + "[" + getJMSMessageID() + "]";
  }
}
