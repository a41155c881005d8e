package io.leveret.broker.amqp;

import static io.leveret.broker.session.ReplyCode.FRAME_ERROR;
import static io.leveret.broker.session.ReplyCode.NOT_IMPLEMENTED;
import static io.leveret.broker.session.ReplyCode.UNEXPECTED_FRAME;

import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Address;
import io.leveret.broker.message.Interner;
import io.leveret.broker.message.MalformedDataException;
import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Connection;
import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/** Puts a channel's {@code basic.publish}, content header and body frames together. */
final class IncomingMessage {
  private static final int HEADER_PREFIX_BYTES = 12;
  private static final byte[] NO_BODY = {};

  private enum Expecting {
    METHOD,
    HEADER,
    BODY
  }

  private final Connection broker;
  private final Arrivals arrivals;
  private final long maxBodyBytes;
  private final Interner interner = new Interner();
  private Expecting expecting = Expecting.METHOD;
  private Address address = Address.of("", "");
  private MessageProperties properties = MessageProperties.EMPTY;
  private boolean mandatory;
  private byte[] body = NO_BODY;
  private int bodyBytes;
  private int claimedBytes;
  private int received;
  private int chargedBytes;
  private BodyRoom.@Nullable Claim claim;

  IncomingMessage(Connection broker, Arrivals arrivals, long maxBodyBytes) {
    this.arrivals = arrivals;
    this.broker = broker;
    this.maxBodyBytes = maxBodyBytes;
  }

  boolean isStarted() {
    return expecting != Expecting.METHOD;
  }

  boolean isMandatory() {
    return mandatory;
  }

  void checkFinished() {
    check(Expecting.METHOD);
  }

  void start(ByteBuf arguments) {
    int addressBytes = arguments.readableBytes() - Short.BYTES - 1;
    if (addressBytes < 0) {
      throw new MalformedDataException("basic.publish is cut short");
    }
    address = interner.address(take(arguments.skipBytes(Short.BYTES), addressBytes));
    int bits = arguments.readByte();
    if ((bits & 2) != 0) {
      throw NOT_IMPLEMENTED.because("immediate=true");
    }
    mandatory = (bits & 1) != 0;
    expecting = Expecting.HEADER;
  }

  /** Returns the message if it has no body. */
  @Nullable Message header(ByteBuf payload) {
    check(Expecting.HEADER);
    if (payload.readableBytes() < HEADER_PREFIX_BYTES) {
      throw new MalformedDataException("the content header is cut short");
    }
    int classId = payload.readInt() >>> 16;
    if (classId != Method.BASIC_PUBLISH.classId()) {
      throw UNEXPECTED_FRAME.because(
          "expected content header for class 60, got one for class " + classId + " instead");
    }
    long size = payload.readLong();
    if (Long.compareUnsigned(size, maxBodyBytes) > 0) {
      throw BrokerException.tooLarge(size, maxBodyBytes);
    }
    properties = interner.properties(take(payload, payload.readableBytes()));
    bodyBytes = (int) size;
    claimedBytes = bodyBytes + HEADER_PREFIX_BYTES + properties.encoded().length;
    claim = arrivals.begin(claimedBytes);
    received = 0;
    expecting = Expecting.BODY;
    return endFrame();
  }

  void append(ByteBuf part) {
    check(Expecting.BODY);
    int bytes = part.readableBytes();
    if (bytes > bodyBytes - received) {
      throw FRAME_ERROR.because(
          "the body is longer than the " + bodyBytes + " bytes that its header gave");
    }
    if (body.length < bodyBytes) {
      body = new byte[bodyBytes];
    }
    part.readBytes(body, received, bytes);
    received += bytes;
    arrivals.received(bytes);
    if (received < bodyBytes) {
      charge(bodyBytes); // The rest cannot be refused, so other publishers must reckon with it now.
    }
  }

  /** Returns the message if it is whole. */
  @Nullable Message endFrame() {
    check(Expecting.BODY);
    if (received < bodyBytes) {
      return null;
    }
    Message message = new Message(address, properties, body);
    abandon();
    return message;
  }

  void abandon() {
    if (expecting == Expecting.BODY) {
      arrivals.end(claimedBytes, claim);
    }
    expecting = Expecting.METHOD;
    properties = MessageProperties.EMPTY;
    body = NO_BODY;
    charge(0);
  }

  /** Leaves the body out of the budget until more of it comes. */
  void suspend() {
    charge(0);
  }

  private void charge(int bytes) {
    if (bytes != chargedBytes) {
      broker.charge(bytes - chargedBytes);
      chargedBytes = bytes;
    }
  }

  private void check(Expecting arrived) {
    if (arrived != expecting) {
      throw UNEXPECTED_FRAME.because(
          switch (expecting) {
            case METHOD -> "expected method frame, got non method frame instead";
            case HEADER ->
                "expected content header for class 60, got non content header frame instead";
            case BODY -> "expected content body, got non content body frame instead";
          });
    }
  }

  private static byte[] take(ByteBuf in, int length) {
    byte[] bytes = new byte[length];
    in.readBytes(bytes);
    return bytes;
  }
}
