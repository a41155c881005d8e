package io.leveret.broker.amqp.wire;

/** The constants of AMQP's framing. */
final class Frames {
  static final int METHOD = 1;
  static final int HEADER = 2;
  static final int BODY = 3;
  static final int HEARTBEAT = 8;
  static final byte END = (byte) 0xCE;

  /** The type, the channel and the size. */
  static final int PREFIX_BYTES = 7;

  static final int OVERHEAD_BYTES = PREFIX_BYTES + 1;

  /** "AMQP", 0, 0, 9, 1. */
  static final long PROTOCOL_HEADER = 0x414d_5150_0000_0901L;

  private Frames() {}
}
