package io.leveret.jms.message;

import jakarta.jms.JMSException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.ObjectMessage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** A serialised object. Bytes that came from the broker are read only through the allow-list. */
public final class JmsObjectMessage extends JmsMessage implements ObjectMessage {
  static final String SERIALIZED = "application/x-java-serialized-object";

  private byte @Nullable [] bytes;
  private @Nullable AllowedClasses allowed;

  public JmsObjectMessage() {}

  JmsObjectMessage(byte @Nullable [] bytes, AllowedClasses allowed) {
    this.bytes = bytes;
    this.allowed = allowed;
  }

  @Override
  public void setObject(@Nullable Serializable object) throws JMSException {
    checkWritable();
    bytes = object == null ? null : serialize(object);
    allowed = null;
  }

  @Override
  public @Nullable Serializable getObject() throws JMSException {
    if (bytes == null) {
      return null;
    }
    AllowedClasses.Check check = allowed == null ? null : allowed.checkOf(bytes.length);
    try (ObjectInputStream in = new ApplicationObjects(bytes)) {
      if (check != null) {
        ObjectInputFilter ofJvm = in.getObjectInputFilter();
        in.setObjectInputFilter(ofJvm == null ? check : ObjectInputFilter.merge(check, ofJvm));
      }
      return (Serializable) in.readObject();
    } catch (IOException
        | ClassNotFoundException
        | RuntimeException
        | LinkageError
        | StackOverflowError e) {
      // A set that holds a list that holds itself overflows the stack as it is hashed.
      String refusal = check == null ? null : check.refusal();
      throw failure(refusal != null ? refusal : "The object cannot be read: " + e, e);
    }
  }

  @Override
  public void clearBody() throws JMSException {
    super.clearBody();
    setObject(null);
  }

  @Override
  String contentType() {
    return SERIALIZED;
  }

  @Override
  byte @Nullable [] encodeBody() {
    return bytes;
  }

  @Override
  @Nullable Object body() throws JMSException {
    return getObject();
  }

  private static byte[] serialize(Serializable object) throws MessageFormatException {
    ByteArrayOutputStream buffer = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(buffer)) {
      out.writeObject(object);
    } catch (IOException e) {
      throw failure("The object cannot be serialised: " + e, e);
    }
    return buffer.toByteArray();
  }

  private static MessageFormatException failure(String reason, Throwable cause) {
    MessageFormatException failure = new MessageFormatException(reason);
    failure.initCause(cause);
    return failure;
  }

  /** Finds classes as the calling application does. */
  private static final class ApplicationObjects extends ObjectInputStream {
    ApplicationObjects(byte[] bytes) throws IOException {
      super(new ByteArrayInputStream(bytes));
    }

    @Override
    protected Class<?> resolveClass(ObjectStreamClass type)
        throws IOException, ClassNotFoundException {
      try {
        return Class.forName(type.getName(), false, Thread.currentThread().getContextClassLoader());
      } catch (ClassNotFoundException e) {
        return super.resolveClass(type);
      }
    }
  }
}
