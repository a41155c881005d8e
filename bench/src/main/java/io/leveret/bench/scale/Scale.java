package io.leveret.bench.scale;

import io.leveret.bench.load.Crew;
import io.leveret.bench.load.Flow;
import io.leveret.bench.load.Routings;
import io.leveret.bench.load.Shape;
import io.leveret.bench.load.Timing;
import io.leveret.bench.wire.Frames;
import io.leveret.bench.wire.Publish;
import io.leveret.bench.wire.Target;
import io.leveret.bench.wire.Wire;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Runs {@code depth}, {@code breadth}, {@code growth} or {@code cluster}: {@code Scale BROKER_JAR
 * NAME...}.
 */
public final class Scale {
  private static final int DEPTH = 20_000_000;
  private static final int IDLE_SECONDS = 20;

  /** Brings a broker to some size, and returns what takes it back down. */
  private interface Growth {
    Crew.Task grow(Target target, int size) throws IOException, InterruptedException;
  }

  private Scale() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    for (String name : List.of(args).subList(1, args.length)) {
      switch (name) {
        case "depth" -> depth(args[0]);
        case "breadth" -> breadth(args[0]);
        case "growth" -> growth(args[0]);
        case "cluster" -> ClusterScale.run(args[0]);
        default -> throw new IllegalArgumentException("there is no run named " + name);
      }
    }
  }

  private static Shape small() {
    return new Shape(100).confirmed(1_000).ackEvery(1);
  }

  private static void depth(String jar) throws IOException, InterruptedException {
    try (Standalone broker = new Standalone(jar, "256m")) {
      try (Flow shallow = new Flow(broker.target, small(), "shallow")) {
        print(
            "shallow queue, in and out, messages/s",
            shallow.steady(new Timing(3_000, 1, 5_000))[0]);
      }
      try (Flow deep = new Flow(broker.target, small().backlog(DEPTH), "deep")) {
        double in = deep.fill(DEPTH);
        print("20 million in, messages/s", in);
        print("live heap at that depth, MB", broker.liveHeapMb());
        print("restart after kill -9, s", broker.restart());
        double out = deep.drain();
        print("20 million out, in order, messages/s", out);
        print("deep queue, in and out, messages/s", 1 / (1 / in + 1 / out));
      }
    }
  }

  private static void breadth(String jar) throws IOException, InterruptedException {
    try (Standalone broker = new Standalone(jar, "512m");
        Crew crew = new Crew()) {
      long startNs = System.nanoTime();
      Wire admin = crew.own(new Wire(broker.target));
      for (int q = 0; q < 10_000; q++) {
        admin.declareQueue("q" + q, Map.of());
        for (int b = 0; b < 10; b++) {
          admin.bind("q" + q, "amq.topic", "k" + q + ".b" + b + ".#", Map.of());
        }
      }
      List<Wire> clients = new ArrayList<>();
      for (int c = 0; c < 5_000; c++) {
        clients.add(crew.own(new Wire(broker.target, false, 4096)));
        clients.get(c).consume("q" + c, 0, true, Map.of());
        clients.get(c).consume("q" + (c + 5_000), 1, true, Map.of());
      }
      print(
          "10,000 queues, 100,000 bindings and 5,000 connections made, s",
          (System.nanoTime() - startNs) / 1e9);
      for (int i = 0; i < 100_000; i++) {
        Publish publish =
            new Publish("amq.topic", "k" + i % 10_000 + ".b" + i / 10_000 + ".x", 100, true);
        admin.write(publish.writeTo(ByteBuffer.allocate(publish.length()), i).flip());
        clients.get(i % 5_000).expect(Frames.id(60, 60));
        if (clients.get(i % 5_000).content(100) != i) {
          throw new IOException("binding " + i + " led to the wrong queue");
        }
      }
      print("live heap after a message over each binding, MB", broker.liveHeapMb());
      Thread.sleep(3_000);
      double cpu = broker.cpuSeconds();
      Thread.sleep(IDLE_SECONDS * 1000L);
      print("idle CPU, % of one core", 100 * (broker.cpuSeconds() - cpu) / IDLE_SECONDS);
      print("restart after kill -9, s", broker.restart());
    }
  }

  private static void growth(String jar) throws IOException, InterruptedException {
    grow(
        jar,
        "depth",
        500_000,
        (target, size) -> filled(new Flow(target, small().backlog(size), "q"), size));
    grow(
        jar,
        "delayed",
        200_000,
        (target, size) -> {
          Flow flow =
              new Flow(target, small().backlog(size).routed(Routings.delayed(3_600_000)), "q");
          flow.fill(size);
          return flow::close;
        });
    grow(
        jar,
        "unacked",
        50_000,
        (target, size) -> {
          Flow flow = new Flow(target, small().backlog(size).prefetch(0).ackEvery(size + 1), "q");
          flow.fill(size);
          flow.drain();
          return flow::close;
        });
    grow(
        jar,
        "queues",
        2_000,
        (target, size) -> new Flow(target, small().spread(1, size, 1), "q")::close);
    grow(
        jar,
        "bindings",
        10_000,
        (target, size) -> {
          Wire wire = new Wire(target);
          wire.declareQueue("q", Map.of());
          for (int b = 0; b < size; b++) {
            wire.bind("q", "amq.topic", "order.*.k" + b, Map.of());
          }
          return () -> {
            wire.deleteQueue("q");
            wire.close();
          };
        });
  }

  private static Crew.Task filled(Flow flow, int size) throws IOException, InterruptedException {
    flow.fill(size);
    return () -> {
      flow.drain();
      flow.close();
    };
  }

  private static void grow(String jar, String what, int usual, Growth growth)
      throws IOException, InterruptedException {
    try (Standalone broker = new Standalone(jar, "512m")) {
      growth.grow(broker.target, usual).run(); // The warm-up.
      for (int size : new int[] {usual, 10 * usual}) {
        long startNs = System.nanoTime();
        Crew.Task undo = growth.grow(broker.target, size);
        long grownNs = System.nanoTime() - startNs;
        print(what + " " + size + ", live heap, MB", broker.liveHeapMb());
        startNs = System.nanoTime();
        undo.run();
        print(
            what + " " + size + ", there and back, s",
            (grownNs + System.nanoTime() - startNs) / 1e9);
      }
    }
  }

  static void print(String what, double value) {
    System.out.printf(Locale.ROOT, value < 1_000 ? "%s\t%.2f%n" : "%s\t%,.0f%n", what, value);
  }
}
