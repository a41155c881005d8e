package io.leveret.broker.amqp.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.Message;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Delivery;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Encodes frames into a few large buffers. A large body is encoded only as fast as the socket takes
 * it, so a client that stops reading holds little direct memory.
 */
public final class FrameWriter {
  private static final int MIN_BUFFER_BYTES = 1 << 10;
  private static final int MAX_BUFFER_BYTES = 256 << 10;
  private static final int CONTENT_PREFIX_BYTES = 12;

  private static final class LargeBody {
    final int channel;
    final byte[] bytes;
    int written;

    LargeBody(int channel, byte[] bytes) {
      this.channel = channel;
      this.bytes = bytes;
    }
  }

  private final ChannelHandlerContext socket;

  /** Full buffers and large bodies, in order. */
  private final Deque<Object> queued = new ArrayDeque<>();

  private ByteBuf buffer = Unpooled.EMPTY_BUFFER;
  private int nextBufferBytes = MIN_BUFFER_BYTES;
  private int maxBodyBytes = 4096 - Frames.OVERHEAD_BYTES;
  private long queuedBytes;
  private long totalBytes;
  private long largeBodyBytesSent;
  private boolean flushing;

  public FrameWriter(ChannelHandlerContext socket) {
    this.socket = socket;
  }

  public void limitFrames(int bytes) {
    maxBodyBytes = bytes - Frames.OVERHEAD_BYTES;
  }

  public void protocolHeader() {
    room(Long.BYTES).writeLong(Frames.PROTOCOL_HEADER);
  }

  public void heartbeat() {
    start(Frames.HEARTBEAT, 0, 0).writeByte(Frames.END);
  }

  public void method(int channel, Method method) {
    start(Frames.METHOD, channel, Integer.BYTES).writeInt(method.id()).writeByte(Frames.END);
  }

  public void method(int channel, Method method, Encoder arguments) {
    byte[] bytes = arguments.toBytes();
    start(Frames.METHOD, channel, Integer.BYTES + bytes.length)
        .writeInt(method.id())
        .writeBytes(bytes)
        .writeByte(Frames.END);
  }

  /** Writes {@code channel.close}, or on channel 0 {@code connection.close}. */
  public void close(int channel, BrokerException reason, @Nullable Method cause) {
    byte[] text = requireNonNull(reason.getMessage()).getBytes(UTF_8);
    Encoder arguments = new Encoder().putShort(reason.code().number());
    if (text.length <= Encoder.MAX_SHORT_STRING) {
      arguments.putByte(text.length).putRaw(text);
    } else {
      int cut = Encoder.MAX_SHORT_STRING - 3;
      while ((text[cut] & 0xc0) == 0x80) {
        cut--; // Not in the middle of a character.
      }
      arguments.putShortString(new String(text, 0, cut, UTF_8) + "...");
    }
    method(
        channel,
        channel == 0 ? Method.CONNECTION_CLOSE : Method.CHANNEL_CLOSE,
        arguments.putInt(cause == null ? 0 : cause.id()));
  }

  public void confirm(int channel, long tag, boolean multiple, boolean accepted) {
    start(Frames.METHOD, channel, Integer.BYTES + Long.BYTES + 1)
        .writeInt((accepted ? Method.BASIC_ACK : Method.BASIC_NACK).id())
        .writeLong(tag)
        .writeBoolean(multiple)
        .writeByte(Frames.END);
  }

  /**
   * Writes {@code basic.deliver} and its content.
   *
   * @param consumerTag with its length in front
   */
  public void deliver(int channel, byte[] consumerTag, Delivery delivery) {
    Message message = delivery.message();
    byte[] address = message.address().encoded();
    start(
            Frames.METHOD,
            channel,
            Integer.BYTES + consumerTag.length + Long.BYTES + 1 + address.length)
        .writeInt(Method.BASIC_DELIVER.id())
        .writeBytes(consumerTag)
        .writeLong(delivery.tag())
        .writeBoolean(delivery.redelivered())
        .writeBytes(address)
        .writeByte(Frames.END);
    content(channel, message);
  }

  public void content(int channel, Message message) {
    byte[] properties = message.properties().encoded();
    byte[] body = message.body();
    start(Frames.HEADER, channel, CONTENT_PREFIX_BYTES + properties.length)
        .writeInt(Method.BASIC_DELIVER.classId() << 16)
        .writeLong(body.length)
        .writeBytes(properties)
        .writeByte(Frames.END);
    if (body.length > MAX_BUFFER_BYTES) {
      seal();
      queued.add(new LargeBody(channel, body));
      queuedBytes += body.length;
      totalBytes += body.length;
      return;
    }
    for (int from = 0; from < body.length; from += maxBodyBytes) {
      int size = Math.min(maxBodyBytes, body.length - from);
      start(Frames.BODY, channel, size).writeBytes(body, from, size).writeByte(Frames.END);
    }
  }

  /** Returns the bytes not handed to the socket yet, and all of a large body that is not. */
  public long backlogBytes() {
    return queuedBytes + buffer.readableBytes();
  }

  /** Returns the bytes that wait for a client that has stopped reading, or 0 if it reads. */
  public long stalledBytes() {
    return isStalled() ? backlogBytes() + socket.channel().bytesBeforeWritable() : 0;
  }

  /** Returns the bytes written so far. */
  public long totalBytes() {
    return totalBytes;
  }

  /** Tells whether the socket has stopped taking bytes. */
  public boolean isStalled() {
    return !socket.channel().isWritable();
  }

  public boolean isStalledInLargeBody() {
    return isStalled() && queued.stream().anyMatch(LargeBody.class::isInstance);
  }

  public long largeBodyBytesSent() {
    return largeBodyBytesSent;
  }

  /** Hands the socket as much as it will take. Call it again when the socket is writable. */
  @SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the socket.
  public void flush() {

    flushing = true;
    nextBufferBytes =
        Math.max(
            MIN_BUFFER_BYTES,
            Math.min(
                MAX_BUFFER_BYTES,
                (int) Math.min(MAX_BUFFER_BYTES, queuedBytes) + buffer.readableBytes()));
    seal();
    while (!queued.isEmpty() && !isStalled()) {
      do {
        socket.write(next(), socket.voidPromise());
      } while (!queued.isEmpty() && !isStalled());
      socket.flush();
    }
    flushing = false;
  }

  /**
   * Tells whether a flush is running. Netty reports writability inside one, and it needs no answer.
   */
  public boolean isFlushing() {
    return flushing;
  }

  /** Tells whether everything has been handed to the socket. */
  public boolean isFlushed() {
    return queued.isEmpty() && !buffer.isReadable();
  }

  public void release() {
    seal();
    queued.forEach(io.netty.util.ReferenceCountUtil::release);
    queued.clear();
    queuedBytes = 0;
  }

  private ByteBuf next() {
    if (!(queued.element() instanceof LargeBody body)) {
      ByteBuf full = (ByteBuf) queued.remove();
      queuedBytes -= full.readableBytes();
      return full;
    }
    int size = Math.min(Math.min(maxBodyBytes, MAX_BUFFER_BYTES), body.bytes.length - body.written);
    ByteBuf frame =
        prefix(
            socket.alloc().ioBuffer(size + Frames.OVERHEAD_BYTES), Frames.BODY, body.channel, size);
    frame.writeBytes(body.bytes, body.written, size).writeByte(Frames.END);
    body.written += size;
    largeBodyBytesSent += size;
    if (body.written == body.bytes.length) {
      queued.remove();
      queuedBytes -= body.bytes.length; // Until now all of it was in memory.
    }
    return frame;
  }

  private ByteBuf start(int type, int channel, int size) {
    return prefix(room(size + Frames.OVERHEAD_BYTES), type, channel, size);
  }

  private static ByteBuf prefix(ByteBuf out, int type, int channel, int size) {
    return out.writeMedium(type << 16 | channel).writeInt(size);
  }

  private ByteBuf room(int bytes) {
    totalBytes += bytes;
    if (buffer.writableBytes() < bytes) {
      seal();
      buffer = socket.alloc().ioBuffer(Math.max(bytes, nextBufferBytes));
      nextBufferBytes = Math.min(MAX_BUFFER_BYTES, 2 * nextBufferBytes);
    }
    return buffer;
  }

  private void seal() {
    if (buffer.isReadable()) {
      queued.add(buffer);
      queuedBytes += buffer.readableBytes();
      buffer = Unpooled.EMPTY_BUFFER;
    }
  }
}
