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
    int addressAt =
        switch (method) {
          case JMS_DELIVER -> 29;
          case BASIC_DELIVER -> 14 + (payload[4] & 0xff);
          case BASIC_RETURN -> 7 + (payload[6] & 0xff);
          default -> 0;
        };
    return new Command(
        channel,
        method,
        arguments,
        addressAt == 0
            ? null
            : content(interner.address(Arrays.copyOfRange(payload, addressAt, payload.length))));
  }

  private Message content(Address address) throws IOException {
    byte[] header = payload(Frames.HEADER);
    long size = ByteBuffer.wrap(header).getLong(4);
    if (size < 0 || size > MAX_BODY_BYTES) {
      throw new IOException("it announced a message of " + size + " bytes");
    }
    byte[] body = new byte[(int) size];
    for (int at = 0, part; at < body.length; at += part) {
      part = start(Frames.BODY);
      fill(body, at, part);
    }
    byte[] properties = Arrays.copyOfRange(header, CONTENT_PREFIX_BYTES, header.length);
    return new Message(address, interner.properties(properties), body);
  }

  private byte[] payload(int type) throws IOException {
    byte[] payload = new byte[start(type)];
    fill(payload, 0, payload.length);
    return payload;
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

  private void fill(byte[] bytes, int from, int size) throws IOException {
    in.readFully(bytes, from, size);
    if (in.readByte() != Frames.END) {
      throw new IOException("a frame does not end as it should");
    }
  }
}
