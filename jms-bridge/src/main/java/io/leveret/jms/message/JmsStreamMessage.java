package io.leveret.jms.message;

import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.FieldTable;
import jakarta.jms.JMSException;
import jakarta.jms.MessageEOFException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.StreamMessage;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A sequence of values, sent as an AMQP field table with the one array {@code values}. */
public final class JmsStreamMessage extends JmsMessage implements StreamMessage {
  static final String STREAM = "application/x-jms-stream";
  static final String VALUES = "values";
  private static final int BETWEEN_FIELDS = -1;

  private final List<@Nullable Object> values = new ArrayList<>();
  private int position;
  private int bytesRead = BETWEEN_FIELDS;

  private interface Conversion<T extends @Nullable Object> {
    T apply(@Nullable Object value) throws JMSException;
  }

  public JmsStreamMessage() {}

  JmsStreamMessage(List<?> fields) {
    fields.forEach(field -> values.add(Conversions.fromField(field)));
  }

  @Override
  public boolean readBoolean() throws JMSException {
    return read(Conversions::toBoolean);
  }

  @Override
  public byte readByte() throws JMSException {
    return read(Conversions::toByte);
  }

  @Override
  public short readShort() throws JMSException {
    return read(Conversions::toShort);
  }

  @Override
  public int readInt() throws JMSException {
    return read(Conversions::toInt);
  }

  @Override
  public long readLong() throws JMSException {
    return read(Conversions::toLong);
  }

  @Override
  public float readFloat() throws JMSException {
    return read(Conversions::toFloat);
  }

  @Override
  public double readDouble() throws JMSException {
    return read(Conversions::toDouble);
  }

  @Override
  public char readChar() throws JMSException {
    return read(Conversions::toChar);
  }

  @Override
  public void writeBoolean(boolean value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeByte(byte value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeShort(short value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeInt(int value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeLong(long value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeFloat(float value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeDouble(double value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeChar(char value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeString(@Nullable String value) throws JMSException {
    writeObject(value);
  }

  @Override
  public @Nullable String readString() throws JMSException {
    String text = Conversions.toText(peekWhole());
    position++;
    return text;
  }

  @Override
  public @Nullable Object readObject() throws JMSException {
    Object value = Conversions.copy(peekWhole());
    position++;
    return value;
  }

  /** A read that fills the buffer leaves the field open, until a later one falls short. */
  @Override
  public int readBytes(byte[] into) throws JMSException {
    Object value = peek();
    byte[] field = value instanceof byte[] bytes ? bytes : Conversions.toBytes(value);
    int from = Math.max(bytesRead, 0);
    int count = -1;
    if (field != null && bytesRead != field.length) {
      count = Math.min(into.length, field.length - from);
      System.arraycopy(field, from, into, 0, count);
    }
    if (count < into.length) {
      position++;
      bytesRead = BETWEEN_FIELDS;
    } else {
      bytesRead = from + count;
    }
    return count;
  }

  @Override
  public void writeBytes(byte @Nullable [] value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeBytes(byte[] value, int offset, int length) throws JMSException {
    writeObject(Conversions.slice(value, offset, length));
  }

  @Override
  public void writeObject(@Nullable Object value) throws JMSException {
    checkWritable();
    values.add(Conversions.bodyValue(value));
  }

  @Override
  public void reset() {
    bodyReadOnly = true;
    position = 0;
    bytesRead = BETWEEN_FIELDS;
  }

  @Override
  public void clearBody() throws JMSException {
    reset();
    values.clear();
    super.clearBody();
  }

  @Override
  String contentType() {
    return STREAM;
  }

  @Override
  byte[] encodeBody() {
    List<@Nullable Object> fields = new ArrayList<>();
    values.forEach(value -> fields.add(Conversions.toField(value)));
    return new Encoder().putTable(FieldTable.EMPTY.with(VALUES, fields)).toBytes();
  }

  @Override
  Object body() throws MessageFormatException {
    throw new MessageFormatException("A StreamMessage has no single body");
  }

  /** A conversion that fails leaves the position where it was. */
  private <T> T read(Conversion<T> conversion) throws JMSException {
    T value = conversion.apply(peekWhole());
    position++;
    return value;
  }

  private @Nullable Object peekWhole() throws JMSException {
    if (bytesRead != BETWEEN_FIELDS) {
      // Callers that know a field's length often leave out the last, empty read.
      if (!(peek() instanceof byte[] field) || bytesRead < field.length) {
        throw new MessageFormatException("The current byte[] field must be read to its end first");
      }
      position++;
      bytesRead = BETWEEN_FIELDS;
    }
    return peek();
  }

  private @Nullable Object peek() throws JMSException {
    checkReadable();
    if (position == values.size()) {
      throw new MessageEOFException("The stream has no more values");
    }
    return values.get(position);
  }
}
