package io.leveret.broker.engine.stats;

import java.util.List;

/** The events that are counted. In lower case, most are RabbitMQ's names for them. */
public enum Count {
  PUBLISH,
  /** A publish that reached a queue. */
  ROUTED,
  RETURN_UNROUTABLE,
  DROP_UNROUTABLE,
  CONFIRM,
  DELIVER,
  DELIVER_NO_ACK,
  GET,
  GET_NO_ACK,
  REDELIVER,
  ACK,
  /** A delivery that was refused, whether it went back or not. */
  NACK,
  DEAD_LETTER;

  /** The ways in which a client gets a message. */
  public static final List<Count> DELIVERIES = List.of(DELIVER, DELIVER_NO_ACK, GET, GET_NO_ACK);
}
