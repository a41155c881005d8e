package io.leveret.broker.remote;

import io.leveret.broker.amqp.wire.Frames;
import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Address;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Interner;
import io.leveret.broker.message.Message;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads methods, each with its content, from a stream that blocks. For one thread. */
final class FrameInput {
  /** Well above any frame that was agreed, since a content header cannot be split. */
  private static final int MAX_FRAME_BYTES = 16 << 20;

  private static final int MAX_BODY_BYTES = 1 << 30;
  private static final int CONTENT_PREFIX_BYTES = 12;

  /** The most that is allocated on the word of a broker, before any of it has arrived. */
  private static final int TRUSTED_BYTES = 1 << 20;

  /** A method. If it has content, its arguments stop short of the message's address. */
  record Command(int channel, Method method, Decoder arguments, @Nullable Message content) {}

  private final DataInputStream in;
  private final ByteBuffer prefix = ByteBuffer.allocate(Frames.PREFIX_BYTES);
  private final Interner interner = new Interner();

  FrameInput(InputStream in) {
    this.in = new DataInputStream(new BufferedInputStream(in, 128 << 10));
  }

  /** Reads the next command. Both Leveret and RabbitMQ write a message's frames together. */
  Command next() throws IOException {
    byte[] payload = payload(Frames.METHOD);
    int channel = prefix.getShort(1) & 0xffff;
    Decoder arguments = new Decoder(payload);
    Method method = Method.of(arguments.getInt());
    if (method != Method.JMS_DELIVER
        && method != Method.BASIC_DELIVER
        && method != Method.BASIC_RETURN) {
      return new Command(channel, method, arguments, null);
    }
    return new Command(channel, method, arguments, content(address(method, payload)));
  }

  private Address address(Method method, byte[] payload) throws IOException {
    int from = 29;
    if (method != Method.JMS_DELIVER && payload.length > 6) {
      from = method == Method.BASIC_DELIVER ? 14 + (payload[4] & 0xff) : 7 + (payload[6] & 0xff);
    }
    if (from > payload.length) {
      throw new IOException(method + " is cut short");
    }
    return interner.address(Arrays.copyOfRange(payload, from, payload.length));
  }

  private Message content(Address address) throws IOException {
    byte[] header = payload(Frames.HEADER);
    Decoder fields = new Decoder(header);
    fields.getInt();
    long size = fields.getLong();
    if (size < 0 || size > MAX_BODY_BYTES) {
      throw new IOException("it announced a message of " + size + " bytes");
    }
    byte[] body = new byte[(int) Math.min(size, TRUSTED_BYTES)];
    for (int at = 0, part; at < size; at += part) {
      part = start(Frames.BODY);
      if (part > size - at) {
        throw new IOException("a body is longer than was announced");
      }
      body = fill(body, at, part, size);
    }
    byte[] properties = Arrays.copyOfRange(header, CONTENT_PREFIX_BYTES, header.length);
    return new Message(address, interner.properties(properties), body);
  }

  private byte[] payload(int type) throws IOException {
    int size = start(type);
    return fill(new byte[Math.min(size, TRUSTED_BYTES)], 0, size, size);
  }

  /** Skips heartbeats, and returns the size of the next frame. */
  private int start(int type) throws IOException {
    while (true) {
      in.readFully(prefix.array());
      int size = prefix.getInt(3);
      if (prefix.get(0) == type && size >= 0 && size <= MAX_FRAME_BYTES) {
        return size;
      } else if (prefix.get(0) != Frames.HEARTBEAT || in.readByte() != Frames.END) {
        throw new IOException("it does not speak AMQP 0-9-1, or it expects TLS");
      }
    }
  }

  /** Reads the rest of a frame into an array, which grows towards its full size as bytes arrive. */
  private byte[] fill(byte[] start, int from, int size, long fullSize) throws IOException {
    byte[] bytes = start;
    for (int at = from, part; at < from + size; at += part) {
      if (at == bytes.length) {
        bytes = Arrays.copyOf(bytes, (int) Math.min(fullSize, 4L * at));
      }
      part = Math.min(from + size, bytes.length) - at;
      in.readFully(bytes, at, part);
    }
    if (in.readByte() != Frames.END) {
      throw new IOException("a frame does not end as it should");
    }
    return bytes;
  }
}
