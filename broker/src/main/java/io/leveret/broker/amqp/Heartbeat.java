package io.leveret.broker.amqp;

import io.leveret.broker.amqp.wire.FrameWriter;
import java.util.concurrent.TimeUnit;

/** Sends heartbeats on a quiet connection, and notices a peer that has missed two. */
final class Heartbeat {
  private final FrameWriter out;
  private long intervalNs;
  private long lastHeardNs = System.nanoTime();
  private long bytesAtLastTick;
  private boolean heard;

  Heartbeat(FrameWriter out) {
    this.out = out;
  }

  /** Starts, or with 0 does not, and returns the longest time in ms that may pass between ticks. */
  long start(int seconds) {
    intervalNs = TimeUnit.SECONDS.toNanos(seconds);
    return seconds == 0 ? Long.MAX_VALUE : TimeUnit.SECONDS.toMillis(seconds) / 2;
  }

  void heard() {
    heard = true;
  }

  /** Tells whether the peer is still alive. */
  boolean tick() {
    long nowNs = System.nanoTime();
    lastHeardNs = heard ? nowNs : lastHeardNs;
    heard = false;
    if (intervalNs > 0 && out.totalBytes() == bytesAtLastTick) {
      out.heartbeat();
    }
    bytesAtLastTick = out.totalBytes();
    return intervalNs == 0 || nowNs - lastHeardNs < 2 * intervalNs;
  }
}
