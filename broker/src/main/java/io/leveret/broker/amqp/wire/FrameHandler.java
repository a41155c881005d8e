package io.leveret.broker.amqp.wire;

import io.netty.buffer.ByteBuf;

/** Takes frames from a {@link FrameReader}. A buffer is good only during the call. */
public interface FrameHandler {
  /** The first eight bytes have come, and did or did not ask for AMQP 0-9-1. */
  void protocolHeader(boolean supported);

  /** Tells whether to go on to this method now. If not, the reader stops in front of it. */
  boolean isReadyFor(int channel, Method method);

  /** Tells the same for a content header, given its size plus that of the body it announces. */
  default boolean isReadyForBody(long bytes) {
    return true;
  }

  void method(int channel, Method method, ByteBuf arguments);

  void contentHeader(int channel, ByteBuf payload);

  /** Takes all or part of a body frame's payload. */
  void bodyPart(int channel, ByteBuf part);

  /** A body frame has ended as it should. */
  void bodyEnd(int channel);
}
