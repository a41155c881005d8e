package io.leveret.broker.cluster.raft;

import io.microraft.executor.RaftNodeExecutor;
import io.netty.channel.EventLoop;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * MicroRaft's thread and clock. It counts heartbeats in whole seconds, which would make a failover
 * too slow, so its time runs {@value #FACTOR} times as fast as real time.
 */
final class Pace extends Clock implements RaftNodeExecutor {
  static final int FACTOR = 4;

  private final EventLoop loop;
  private final long startNs = System.nanoTime();
  private final long startMs = System.currentTimeMillis();
  private boolean direct;

  Pace(EventLoop loop) {
    this.loop = loop;
  }

  /** Makes a call into MicroRaft take effect before it returns. For the loop, outside MicroRaft. */
  <T> T directly(Supplier<T> call) {
    direct = true;
    try {
      return call.get();
    } finally {
      direct = false;
    }
  }

  @Override
  public void execute(Runnable task) {
    if (loop.inEventLoop() && direct) {
      direct = false;
      task.run();
    } else {
      submit(task);
    }
  }

  @Override
  public void submit(Runnable task) {
    loop.execute(task);
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // MicroRaft's tasks handle their own failures.
  public void schedule(Runnable task, long delay, TimeUnit unit) {
    loop.schedule(task, unit.toNanos(delay) / FACTOR, TimeUnit.NANOSECONDS);
  }

  /** Setting the system's clock must not start an election. */
  @Override
  public Instant instant() {
    return Instant.ofEpochMilli(startMs).plusNanos((System.nanoTime() - startNs) * FACTOR);
  }

  @Override
  public ZoneId getZone() {
    return ZoneOffset.UTC;
  }

  @Override
  public Clock withZone(ZoneId zone) {
    return this;
  }
}
