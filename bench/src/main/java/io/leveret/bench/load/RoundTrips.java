package io.leveret.bench.load;

import io.leveret.bench.wire.Frames;
import io.leveret.bench.wire.Publish;
import io.leveret.bench.wire.Target;
import io.leveret.bench.wire.Wire;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;

/** Workloads in which a client waits for each answer. They return operations a second. */
final class RoundTrips {
  private static final int SIZE = 256;

  private RoundTrips() {}

  /** Takes messages one by one with {@code basic.get}, from a queue that it fills now and then. */
  static double[] get(Target target, String name, Timing timing)
      throws IOException, InterruptedException {
    Publish publish = new Publish("", name, SIZE, false);
    return repeat(
        target,
        timing,
        List.of(name),
        (wire, n) -> {
          if (n % 100 == 0) {
            ByteBuffer batch = ByteBuffer.allocate(100 * publish.length());
            LongStream.range(n, n + 100).forEach(id -> publish.writeTo(batch, id));
            wire.write(batch.flip());
          }
          wire.call(60, 70, out -> Frames.text(out.putShort((short) 0), name).put((byte) 1));
          check(wire.content(SIZE), n);
        });
  }

  /** Sends one request at a time to a server on another connection. */
  static double[] rpc(Target target, String name, Timing timing)
      throws IOException, InterruptedException {
    String replies = name + "-replies";
    Publish request = new Publish("", name, SIZE, false);
    Publish reply = new Publish("", replies, SIZE, false);
    ByteBuffer asking = ByteBuffer.allocateDirect(request.length());
    try (Crew crew = new Crew()) {
      Wire server = crew.own(new Wire(target));
      server.declareQueue(name, Map.of());
      server.consume(name, 0, true, Map.of());
      crew.start(
          () -> {
            for (ByteBuffer answer = ByteBuffer.allocateDirect(reply.length()); ; ) {
              server.write(reply.writeTo(answer.clear(), delivery(server)).flip());
            }
          });
      return repeat(
          target,
          timing,
          List.of(name, replies),
          (wire, n) -> {
            if (n == 0) {
              wire.consume(replies, 0, true, Map.of());
            }
            wire.write(request.writeTo(asking.clear(), n).flip());
            check(delivery(wire), n);
          });
    }
  }

  /** Connects, logs in, opens a channel and says goodbye. */
  static double[] connections(Target target, String name, Timing timing)
      throws IOException, InterruptedException {
    return repeat(
        target, timing, List.of(), (wire, n) -> new Wire(target, false, 4096).closePolitely());
  }

  /** Declares, binds and deletes a durable queue. */
  static double[] queues(Target target, String name, Timing timing)
      throws IOException, InterruptedException {
    return repeat(
        target,
        timing,
        List.of(),
        (wire, n) -> {
          wire.declareQueue(name + n, Map.of());
          wire.bind(name + n, "amq.direct", "key" + n, Map.of());
          wire.deleteQueue(name + n);
        });
  }

  private interface Step {
    void take(Wire wire, long number) throws IOException;
  }

  private static double[] repeat(Target target, Timing timing, List<String> queues, Step step)
      throws IOException, InterruptedException {
    try (Crew crew = new Crew()) {
      Wire wire = crew.own(new Wire(target));
      Wire janitor = crew.own(new Wire(target));
      for (String queue : queues) {
        janitor.declareQueue(queue, Map.of());
      }
      AtomicLong count = new AtomicLong();
      AtomicBoolean stopping = new AtomicBoolean();
      Thread client =
          crew.start(
              () -> {
                for (; !stopping.get(); count.incrementAndGet()) {
                  step.take(wire, count.get());
                }
              });
      double[] rates = crew.measure(timing, count::get);
      stopping.set(true);
      crew.await(() -> !client.isAlive(), count::get);
      for (String queue : queues) {
        janitor.deleteQueue(queue);
      }
      return rates;
    }
  }

  private static long delivery(Wire wire) throws IOException {
    wire.expect(Frames.id(60, 60));
    return wire.content(SIZE);
  }

  private static void check(long id, long expected) throws IOException {
    if (id != expected) {
      throw new IOException("expected message " + expected + ", got " + id);
    }
  }
}
