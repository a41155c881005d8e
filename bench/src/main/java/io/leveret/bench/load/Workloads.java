package io.leveret.bench.load;

import io.leveret.bench.wire.Target;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** Every AMQP workload, by name. */
public final class Workloads {
  private static final String QPID = "qpid";
  private static final int BACKLOG = 200_000;

  /** Runs against one broker, and returns rates; none if that broker lacks the feature. */
  public interface Workload {
    double[] run(Target target, String uniqueName, Timing timing)
        throws IOException, InterruptedException;
  }

  private Workloads() {}

  public static Map<String, Workload> all() {
    Map<String, Workload> all = new LinkedHashMap<>();
    all.put("transient-16B", steady(target -> new Shape(16)));
    all.put("transient-1K-ack", steady(target -> new Shape(1024).ackEvery(1)));
    all.put("transient-64K", steady(target -> new Shape(65_536).ackEvery(10)));
    all.put("durable-1K", steady(target -> new Shape(1024).confirmed(1_000).ackEvery(1)));
    all.put(
        "quorum-1K",
        steady(target -> new Shape(1024).confirmed(1_000).ackEvery(1).queues(quorum(target))));
    all.put(
        "quorum-one-by-one",
        steady(target -> new Shape(1024).confirmed(1).ackEvery(1).queues(quorum(target))));
    all.put("stream-1K", notOnQpid(steady(target -> stream())));
    all.put(
        "topic-fanout-10",
        steady(target -> new Shape(256).fannedOut(10).routed(Routings.topic(1))));
    all.put(
        "topic-varied-keys",
        steady(target -> new Shape(256).fannedOut(2).routed(Routings.topic(500))));
    all.put(
        "100-publishers-100-consumers",
        steady(target -> new Shape(256).ackEvery(1).prefetch(100).spread(100, 20, 100)));
    all.put("1000-queues", steady(target -> new Shape(256).ackEvery(1).spread(1, 1_000, 1)));
    all.put(
        "1000-durable-queues",
        steady(target -> new Shape(256).confirmed(1_000).ackEvery(1).spread(1, 1_000, 1)));
    all.put(
        "30-headers", steady(target -> new Shape(256).ackEvery(1).routed(Routings.varied(30, 0))));
    all.put("1MiB-bodies", steady(target -> new Shape(1 << 20).ackEvery(1)));
    all.put("prefetch-1", steady(target -> new Shape(256).ackEvery(1).prefetch(1).backlog(2_000)));
    all.put("basic-get", RoundTrips::get);
    all.put("rpc", RoundTrips::rpc);
    all.put("tx-of-10", steady(target -> new Shape(1024).transacted(10).ackEvery(1)));
    all.put("tls-1K", steady(target -> new Shape(1024).ackEvery(1).overTls()));
    all.put(
        "headers-exchange",
        steady(target -> new Shape(256).ackEvery(1).spread(1, 10, 1).routed(Routings::byHeaders)));
    all.put(
        "priorities",
        steady(
            target ->
                new Shape(256)
                    .ackEvery(1)
                    .unordered()
                    .routed(Routings.varied(0, 10))
                    .queues(
                        target.is(QPID)
                            ? Map.of("x-qpid-priorities", 10)
                            : Map.of("x-max-priority", 9))));
    all.put(
        "ttl-dead-letters",
        notOnQpid(
            steady(
                target ->
                    new Shape(256).confirmed(1_000).ackEvery(1).routed(Routings.expiring(10)))));
    all.put(
        "delayed",
        notOnQpid(
            steady(
                target ->
                    new Shape(256)
                        .confirmed(1_000)
                        .ackEvery(1)
                        .backlog(100_000)
                        .routed(
                            target.is("rabbitmq")
                                ? Routings.expiring(100)
                                : Routings.delayed(100)))));
    all.put("backlog-drain", drained(() -> new Shape(1024).confirmed(1_000).ackEvery(1)));
    all.put(
        "stream-replay",
        notOnQpid(drained(() -> stream().consumers(Map.of("x-stream-offset", "first")))));
    all.put("connection-churn", RoundTrips::connections);
    all.put("queue-churn", RoundTrips::queues);
    return all;
  }

  /** Qpid's one kind of queue syncs, and so stands in for a quorum queue. */
  private static Map<String, ?> quorum(Target target) {
    return target.is(QPID) ? Map.of() : Map.of("x-queue-type", "quorum");
  }

  private static Shape stream() {
    return new Shape(1024).confirmed(1_000).ackEvery(100).queues(Map.of("x-queue-type", "stream"));
  }

  private static Workload notOnQpid(Workload workload) {
    return (target, name, timing) ->
        target.is(QPID) ? new double[0] : workload.run(target, name, timing);
  }

  private static Workload steady(Function<Target, Shape> shape) {
    return (target, name, timing) -> {
      try (Flow flow = new Flow(target, shape.apply(target), name)) {
        return flow.steady(timing);
      }
    };
  }

  /** Times only the draining. The first round is the warm-up. */
  private static Workload drained(Supplier<Shape> shape) {
    return (target, name, timing) -> {
      double[] rates = new double[1 + timing.slices()];
      for (int round = 0; round < rates.length; round++) {
        try (Flow flow = new Flow(target, shape.get().backlog(BACKLOG), name + round)) {
          flow.fill(BACKLOG);
          rates[round] = flow.drain();
        }
      }
      return Arrays.copyOfRange(rates, 1, rates.length);
    };
  }
}
