package io.leveret.bench.scale;

import static io.leveret.bench.scale.Scale.print;

import io.leveret.bench.load.Flow;
import io.leveret.bench.load.Shape;
import io.leveret.bench.wire.Frames;
import io.leveret.bench.wire.Publish;
import io.leveret.bench.wire.Wire;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Thousands of quorum queues on three nodes, which then lose their leader. */
final class ClusterScale {
  private static final int QUEUES = 5_000;
  private static final int MESSAGES = 100 * QUEUES;
  private static final int BYTES = 1024;
  private static final Map<String, ?> QUORUM = Map.of("x-queue-type", "quorum");
  private static final int PATIENCE_MS = 60_000;

  private ClusterScale() {}

  static void run(String jar) throws IOException, InterruptedException {
    List<Standalone> nodes = new ArrayList<>();
    try {
      String members =
          "a=127.0.0.1:%d,b=127.0.0.1:%d,c=127.0.0.1:%d"
              .formatted(Standalone.freePort(), Standalone.freePort(), Standalone.freePort());
      for (String name : List.of("a", "b", "c")) {
        nodes.add(
            new Standalone(
                jar,
                "512m",
                "-Dleveret.node.name=" + name,
                "-Dleveret.cluster.nodes=" + members,
                "-Dleveret.cluster.secret=the-benchmark-secret"));
      }
      // The first by name founds the cluster, and leads it.
      awaitLog(nodes.get(0), "(?s)(.*has caught up, and votes){2}.*");
      measure(nodes.get(0), nodes.subList(1, 3));
    } finally {
      for (Standalone node : nodes) {
        node.close();
      }
    }
  }

  private static void measure(Standalone leader, List<Standalone> followers)
      throws IOException, InterruptedException {
    Standalone entry = followers.get(0);
    Shape shape =
        new Shape(BYTES)
            .confirmed(1_000)
            .ackEvery(1)
            .queues(QUORUM)
            .spread(1, QUEUES, 1)
            .backlog(MESSAGES);
    long startNs = System.nanoTime();
    try (Flow flow = new Flow(entry.target, shape, "q");
        Wire probe = new Wire(entry.target)) {
      print("5,000 quorum queues made through a follower, s", (System.nanoTime() - startNs) / 1e9);
      print("100 messages of 1 KiB into each, messages/s", flow.fill(MESSAGES));
      print("the leader's live heap, MB", leader.liveHeapMb());
      printHeaps("a follower's live heap, MB", followers);
      probe.declareQueue("probe", QUORUM);
      probe.call(85, 10, out -> out.put((byte) 0));
      for (Standalone follower : followers) {
        if (follower.log().contains("leads the cluster")) {
          throw new IOException("the leader changed before it was killed");
        }
      }
      leader.kill();
      startNs = System.nanoTime();
      Publish publish = new Publish("", "probe", BYTES, true);
      probe.write(publish.writeTo(ByteBuffer.allocate(publish.length()), 0).flip());
      probe.expect(Frames.id(60, 80));
      print(
          "from the leader's kill -9 to the next confirm, s", (System.nanoTime() - startNs) / 1e9);
      printHeaps("a survivor's live heap, MB", followers);
      startNs = System.nanoTime();
      drain(probe);
      print(
          "all of them out, a queue at a time, messages/s",
          MESSAGES * 1e9 / (System.nanoTime() - startNs));
    }
  }

  private static void drain(Wire wire) throws IOException {
    for (int q = 0; q < QUEUES; q++) {
      wire.consume("q-" + q, q, true, Map.of());
      for (long id = q; id < MESSAGES; id += QUEUES) {
        wire.expect(Frames.id(60, 60));
        if (wire.content(BYTES) != id) {
          throw new IOException("message " + id + " is not in its place");
        }
      }
    }
  }

  private static void printHeaps(String what, List<Standalone> nodes) throws IOException {
    for (Standalone node : nodes) {
      print(what, node.liveHeapMb());
    }
  }

  private static void awaitLog(Standalone node, String pattern)
      throws IOException, InterruptedException {
    for (int waitedMs = 0; !node.log().matches(pattern); waitedMs += 100) {
      if (waitedMs > PATIENCE_MS) {
        throw new IOException("the cluster did not form");
      }
      Thread.sleep(100);
    }
  }
}
