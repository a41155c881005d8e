package io.leveret.broker.cluster.relay;

import io.leveret.broker.message.Decoder;

/**
 * What a node asks of the leader. Each has a number, and the id of the connection, session or
 * subscription that it is for. The order is part of the cluster protocol.
 */
public enum Ask {
  /** The node has told this leader all that it had. */
  RESUMED(Repeat.NEVER, false),
  /** Shows that the node is alive, and tells whether it has room for more deliveries. */
  PULSE(Repeat.NEVER, false),
  LOG_IN(Repeat.ALWAYS, true),
  /** The client has gone, so its password need not be checked. */
  FORGET_LOGIN(Repeat.NEVER, false),
  CONNECT(Repeat.ALWAYS, false),
  DESCRIBE(Repeat.NEVER, false),
  DISCONNECT(Repeat.ALWAYS, false),
  LIST_BRANCHES(Repeat.ALWAYS, true),
  RESOLVE(Repeat.UNLESS_DONE, false),
  COMMIT(Repeat.UNLESS_DONE, false),
  /** Opens a session, or changes how it is set up. */
  SESSION(Repeat.NEVER, false),
  CLOSE(Repeat.ALWAYS, false),
  NOTHING(Repeat.ALWAYS, false),
  DECLARE_EXCHANGE(Repeat.UNLESS_DONE, false),
  INSPECT_EXCHANGE(Repeat.ALWAYS, false),
  DELETE_EXCHANGE(Repeat.UNLESS_DONE, false),
  DECLARE_QUEUE(Repeat.UNLESS_DONE, true),
  INSPECT_QUEUE(Repeat.ALWAYS, true),
  DELETE_QUEUE(Repeat.UNLESS_DONE, true),
  PURGE_QUEUE(Repeat.UNLESS_DONE, true),
  BIND(Repeat.UNLESS_DONE, false),
  UNBIND(Repeat.UNLESS_DONE, false),
  PUBLISH(Repeat.UNLESS_DONE, false),
  SEND(Repeat.UNLESS_DONE, false),
  /** Refuses a message as a send would, and otherwise does nothing. */
  TRY_SEND(Repeat.ALWAYS, false),
  SETTLE(Repeat.NEVER, false),
  CHECK_TIMEOUT(Repeat.NEVER, false),
  SUBSCRIBE(Repeat.ALWAYS, true),
  NAME(Repeat.NEVER, false),
  CREDIT(Repeat.NEVER, false),
  DRAIN(Repeat.NEVER, false),
  RECALL(Repeat.NEVER, false),
  CANCEL(Repeat.ALWAYS, false);

  /** Whether the next leader is asked again, if this one has not answered. */
  public enum Repeat {
    /** It concerns only what this leader's engine has in memory. */
    NEVER,
    /** It changes the data, so it must take effect once. */
    UNLESS_DONE,
    ALWAYS
  }

  /** The number of a request that rebuilds what the last leader had. */
  public static final long REBUILDS = 0;

  private static final Ask[] ALL = values();

  public final Repeat repeat;

  /** Whether {@link Reply#RESULT} ends it, and not {@link Reply#DONE}. */
  public final boolean hasResult;

  Ask(Repeat repeat, boolean hasResult) {
    this.repeat = repeat;
    this.hasResult = hasResult;
  }

  public static Ask read(Decoder in) {
    return in.getEnum(ALL);
  }
}
