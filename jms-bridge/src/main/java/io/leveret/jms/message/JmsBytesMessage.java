package io.leveret.jms.message;

import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MessageEOFException;
import jakarta.jms.MessageFormatException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Uninterpreted bytes, read and written as by {@link java.io.DataInput}. */
public final class JmsBytesMessage extends JmsMessage implements BytesMessage {
  static final String OCTETS = "application/octet-stream";

  private byte[] bytes;
  private @Nullable ByteArrayOutputStream written;
  private @Nullable DataInputStream reader;

  private interface Read<T> {
    T from(DataInputStream in) throws IOException;
  }

  private interface Write {
    void to(DataOutputStream out) throws IOException;
  }

  public JmsBytesMessage() {
    this(NO_BYTES);
  }

  JmsBytesMessage(byte[] bytes) {
    this.bytes = bytes;
  }

  @Override
  public long getBodyLength() throws JMSException {
    checkReadable();
    return bytes.length;
  }

  @Override
  public boolean readBoolean() throws JMSException {
    return read(DataInputStream::readBoolean);
  }

  @Override
  public void writeBoolean(boolean value) throws JMSException {
    write(out -> out.writeBoolean(value));
  }

  @Override
  public byte readByte() throws JMSException {
    return read(DataInputStream::readByte);
  }

  @Override
  public void writeByte(byte value) throws JMSException {
    write(out -> out.writeByte(value));
  }

  @Override
  public short readShort() throws JMSException {
    return read(DataInputStream::readShort);
  }

  @Override
  public void writeShort(short value) throws JMSException {
    write(out -> out.writeShort(value));
  }

  @Override
  public int readInt() throws JMSException {
    return read(DataInputStream::readInt);
  }

  @Override
  public void writeInt(int value) throws JMSException {
    write(out -> out.writeInt(value));
  }

  @Override
  public long readLong() throws JMSException {
    return read(DataInputStream::readLong);
  }

  @Override
  public void writeLong(long value) throws JMSException {
    write(out -> out.writeLong(value));
  }

  @Override
  public float readFloat() throws JMSException {
    return read(DataInputStream::readFloat);
  }

  @Override
  public void writeFloat(float value) throws JMSException {
    write(out -> out.writeFloat(value));
  }

  @Override
  public double readDouble() throws JMSException {
    return read(DataInputStream::readDouble);
  }

  @Override
  public void writeDouble(double value) throws JMSException {
    write(out -> out.writeDouble(value));
  }

  @Override
  public char readChar() throws JMSException {
    return read(DataInputStream::readChar);
  }

  @Override
  public void writeChar(char value) throws JMSException {
    write(out -> out.writeChar(value));
  }

  @Override
  public String readUTF() throws JMSException {
    return read(in -> in.readUTF());
  }

  @Override
  public void writeUTF(String value) throws JMSException {
    write(out -> out.writeUTF(value));
  }

  @Override
  public int readUnsignedByte() throws JMSException {
    return read(DataInputStream::readUnsignedByte);
  }

  @Override
  public int readUnsignedShort() throws JMSException {
    return read(DataInputStream::readUnsignedShort);
  }

  @Override
  public int readBytes(byte[] into) throws JMSException {
    return readBytes(into, into.length);
  }

  @Override
  public int readBytes(byte[] into, int length) throws JMSException {
    return read(in -> in.read(into, 0, length));
  }

  @Override
  public void writeBytes(byte[] value) throws JMSException {
    writeBytes(value, 0, value.length);
  }

  @Override
  public void writeBytes(byte[] value, int offset, int length) throws JMSException {
    write(out -> out.write(value, offset, length));
  }

  @Override
  public void writeObject(Object value) throws JMSException {
    Object checked =
        Objects.requireNonNull(Conversions.bodyValue(value), "A BytesMessage cannot hold null");
    if (checked instanceof Boolean flag) {
      writeBoolean(flag);
    } else if (checked instanceof Byte number) {
      writeByte(number);
    } else if (checked instanceof Short number) {
      writeShort(number);
    } else if (checked instanceof Character letter) {
      writeChar(letter);
    } else if (checked instanceof Integer number) {
      writeInt(number);
    } else if (checked instanceof Long number) {
      writeLong(number);
    } else if (checked instanceof Float number) {
      writeFloat(number);
    } else if (checked instanceof Double number) {
      writeDouble(number);
    } else if (checked instanceof String text) {
      writeUTF(text);
    } else {
      writeBytes((byte[]) checked);
    }
  }

  @Override
  public void reset() {
    bytes = encodeBody();
    written = null;
    reader = null;
    bodyReadOnly = true;
  }

  @Override
  public void clearBody() throws JMSException {
    super.clearBody();
    bytes = NO_BYTES;
    written = null;
    reader = null;
  }

  @Override
  public <T> @Nullable T getBody(Class<T> type) throws JMSException {
    reset();
    return super.getBody(type);
  }

  @Override
  String contentType() {
    return OCTETS;
  }

  @Override
  byte[] encodeBody() {
    return written == null ? bytes : written.toByteArray();
  }

  @Override
  @Nullable Object body() {
    byte[] body = encodeBody();
    return body.length == 0 ? null : body.clone();
  }

  /** A read that fails leaves the position where it was. */
  private <T> T read(Read<T> read) throws JMSException {
    checkReadable();
    if (reader == null) {
      reader = new DataInputStream(new ByteArrayInputStream(bytes));
    }
    reader.mark(0);
    try {
      try {
        return read.from(reader);
      } catch (IOException e) {
        reader.reset();
        throw e;
      }
    } catch (EOFException e) {
      throw new MessageEOFException("The body has too few bytes left");
    } catch (IOException e) {
      throw new MessageFormatException(e.getMessage());
    }
  }

  private void write(Write write) throws JMSException {
    checkWritable();
    if (written == null) {
      written = new ByteArrayOutputStream();
    }
    try {
      write.to(new DataOutputStream(written));
    } catch (IOException e) {
      throw new MessageFormatException(e.getMessage());
    }
  }
}
