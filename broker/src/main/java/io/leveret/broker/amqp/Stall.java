package io.leveret.broker.amqp;

import java.util.concurrent.TimeUnit;

/** Notices a client that keeps others waiting for the memory of a body which hardly moves. */
final class Stall {
  private static final long LEAST_BYTES = 64 << 10;

  private final long patienceNs;
  private long sinceNs = System.nanoTime();
  private long bytesThen;

  Stall(long patienceMs) {
    this.patienceNs = TimeUnit.MILLISECONDS.toNanos(patienceMs);
  }

  /**
   * Tells whether it has been in the way for too long.
   *
   * @param bytes how many it has moved in all
   */
  boolean tick(boolean inTheWay, long bytes) {
    long nowNs = System.nanoTime();
    if (!inTheWay || bytes - bytesThen >= LEAST_BYTES) {
      sinceNs = nowNs;
      bytesThen = bytes;
    }
    return nowNs - sinceNs > patienceNs;
  }
}
