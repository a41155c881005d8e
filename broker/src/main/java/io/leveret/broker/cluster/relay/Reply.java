package io.leveret.broker.cluster.relay;

import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;

/**
 * What the leader tells a node. Each names a request by its number, or else what it is about by its
 * id. The order is part of the cluster protocol.
 */
public enum Reply {
  /** Earlier leaders got as far as this request. A flag says whether one gave the node up. */
  WELCOME,
  /** All requests up to this one have taken effect. */
  DONE,
  RESULT,
  REFUSED,
  /** One of a request's messages, by its place there, reached no queue. */
  RETURNED,
  /** Some of a request's messages, by their places there, were not taken. */
  NACKED,
  /** A session's publish or timeout check was refused. */
  REFUSED_LATE,
  /** The leader has ended a connection. */
  ENDED,
  DELIVERY,
  DRAINED,
  CANCELLED,
  /** Why publishers must wait, or nothing. It is also the leader's pulse. */
  ALARM;

  private static final Reply[] ALL = values();

  public static Reply read(Decoder in) {
    return in.getEnum(ALL);
  }

  public Encoder about(long id, Encoder out) {
    return out.putEnum(this).putLong(id);
  }
}
