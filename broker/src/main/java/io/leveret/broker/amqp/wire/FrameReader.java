package io.leveret.broker.amqp.wire;

import static io.leveret.broker.session.ReplyCode.FRAME_ERROR;
import static io.leveret.broker.session.ReplyCode.UNEXPECTED_FRAME;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a stream into frames where they lie. Only a method or a header that spans two reads is
 * copied, and its buffer grows with what arrives, never with what is announced.
 */
public final class FrameReader {
  /** The limit until the client has logged in and agreed on another. */
  private static final int FIRST_MAX_FRAME_BYTES = 8192;

  private static final int NO_BODY = -1;

  private final FrameHandler handler;
  private final Deque<ByteBuf> unread = new ArrayDeque<>();
  private @Nullable ByteBuf partial;
  private int maxFrameBytes = FIRST_MAX_FRAME_BYTES;
  private boolean greeted;
  private boolean discarding;
  private int bodyChannel;
  private int bodyBytesLeft = NO_BODY;

  public FrameReader(FrameHandler handler) {
    this.handler = handler;
  }

  public void limitFrames(int bytes) {
    maxFrameBytes = bytes;
  }

  /** Takes over a buffer. */
  public void add(ByteBuf bytes) {
    unread.add(bytes);
  }

  /** Ignores all that is left, and all that comes. */
  public void discard() {
    discarding = true;
  }

  /**
   * Passes on what has been added, and tells whether that was all, or the handler stopped it.
   *
   * @throws BrokerException if a frame is malformed; nothing after it can be read
   */
  public boolean read() {
    for (ByteBuf in; (in = unread.peek()) != null; unread.remove().release()) {
      if (!discarding && !read(in)) {
        return false;
      }
    }
    return true;
  }

  private boolean read(ByteBuf in) {
    while (!discarding && (in.isReadable() || isPartialWhole())) {
      if (bodyBytesLeft != NO_BODY) {
        readBody(in);
      } else if (partial == null && in.readableBytes() >= bytesNeeded(in)) {
        if (!dispatch(in)) {
          return false;
        }
      } else if (!readSpanning(in)) {
        return false;
      }
    }
    return true;
  }

  private boolean isPartialWhole() {
    return partial != null && partial.readableBytes() >= bytesNeeded(partial);
  }

  private boolean readSpanning(ByteBuf in) {
    ByteBuf frame = partial == null ? Unpooled.buffer() : partial;
    partial = frame;
    frame.writeBytes(in, Math.min(in.readableBytes(), bytesNeeded(frame) - frame.readableBytes()));
    if (!isPartialWhole()) {
      return true;
    }
    boolean dispatched = dispatch(frame);
    partial = dispatched ? null : frame;
    return dispatched;
  }

  /** Returns how many bytes the next step takes, as far as those at hand can tell. */
  private int bytesNeeded(ByteBuf in) {
    if (!greeted) {
      return Long.BYTES;
    } else if (in.readableBytes() < Frames.PREFIX_BYTES) {
      return Frames.PREFIX_BYTES;
    }
    int type = in.getUnsignedByte(in.readerIndex());
    long size = in.getUnsignedInt(in.readerIndex() + 3);
    if (size > maxFrameBytes) {
      throw FRAME_ERROR.because(
          "type %d, all octets = <<>>: {frame_too_large,%d,%d}"
              .formatted(type, size, maxFrameBytes - Frames.OVERHEAD_BYTES));
    }
    return type == Frames.BODY ? Frames.PREFIX_BYTES : (int) size + Frames.OVERHEAD_BYTES;
  }

  private boolean dispatch(ByteBuf in) {
    if (!greeted) {
      greeted = true;
      handler.protocolHeader(in.readLong() == Frames.PROTOCOL_HEADER);
      return true;
    }
    int start = in.readerIndex();
    int type = in.getUnsignedByte(start);
    int channel = in.getUnsignedShort(start + 1);
    int size = in.getInt(start + 3);
    int from = start + Frames.PREFIX_BYTES;
    if (type == Frames.BODY) {
      bodyChannel = channel;
      bodyBytesLeft = size;
      in.readerIndex(from);
      return true;
    }
    checkEnd(type, in.getByte(from + size));
    int limit = in.writerIndex();
    if (type == Frames.METHOD && size >= Integer.BYTES) {
      Method method = Method.of(in.getInt(from));
      if (!handler.isReadyFor(channel, method)) {
        return false;
      }
      handler.method(channel, method, in.setIndex(from + Integer.BYTES, from + size));
    } else if (type == Frames.HEADER) {
      if (size >= Integer.BYTES + Long.BYTES
          && !handler.isReadyForBody(size + in.getLong(from + Integer.BYTES))) {
        return false;
      }
      handler.contentHeader(channel, in.setIndex(from, from + size));
    } else if (type != Frames.HEARTBEAT || size != 0) {
      throw FRAME_ERROR.because("type " + type + ", " + size + " octets: unknown_frame");
    } else if (channel != 0) {
      throw UNEXPECTED_FRAME.because("a heartbeat on channel " + channel);
    }
    in.setIndex(from + size + 1, limit);
    return true;
  }

  private void readBody(ByteBuf in) {
    if (bodyBytesLeft == 0) {
      checkEnd(Frames.BODY, in.readByte());
      bodyBytesLeft = NO_BODY;
      handler.bodyEnd(bodyChannel);
      return;
    }
    int limit = in.writerIndex();
    int end = in.readerIndex() + Math.min(bodyBytesLeft, in.readableBytes());
    bodyBytesLeft -= end - in.readerIndex();
    handler.bodyPart(bodyChannel, in.writerIndex(end));
    in.setIndex(end, limit);
  }

  private static void checkEnd(int type, byte end) {
    if (end != Frames.END) {
      throw FRAME_ERROR.because(
          "type " + type + ": {invalid_frame_end_marker," + (end & 0xff) + "}");
    }
  }
}
