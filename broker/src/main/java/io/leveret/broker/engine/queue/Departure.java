package io.leveret.broker.engine.queue;

import io.leveret.broker.message.Message;

/** A message that leaves its queue other than by an ack, and goes somewhere else. */
public record Departure(Entry entry, Message message, Reason reason) {
  /** Why it leaves. But for the last, the lower-case names are those of {@code x-death}. */
  public enum Reason {
    REJECTED,
    EXPIRED,
    MAXLEN,
    DELIVERY_LIMIT,
    /** Its delay is over. */
    DUE
  }
}
