package io.leveret.broker.engine.queue;

/** How a delivery is settled. */
public enum Outcome {
  /** It is gone. */
  ACK,
  /** It failed, and goes back. */
  REQUEUE,
  /** It failed, and is dead-lettered. */
  REJECT,
  /** Nobody saw it, and it goes back. */
  RELEASE
}
