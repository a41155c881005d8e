package io.leveret.broker.amqp.wire;

/** The constants of AMQP's framing. */
public final class Frames {
  public static final int METHOD = 1;
  public static final int HEADER = 2;
  public static final int BODY = 3;
  public static final int HEARTBEAT = 8;
  public static final byte END = (byte) 0xCE;

  /** The type, the channel and the size. */
  public static final int PREFIX_BYTES = 7;

  public static final int OVERHEAD_BYTES = PREFIX_BYTES + 1;

  /** What a header frame holds besides the properties, which cannot be spread over several. */
  public static final int HEADER_OVERHEAD_BYTES = OVERHEAD_BYTES + 12;

  /** "AMQP", 0, 0, 9, 1. */
  public static final long PROTOCOL_HEADER = 0x414d_5150_0000_0901L;

  private Frames() {}
}
