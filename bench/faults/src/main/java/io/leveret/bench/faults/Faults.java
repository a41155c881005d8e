package io.leveret.bench.faults;

import io.leveret.bench.faults.cluster.Network;
import io.leveret.bench.faults.cluster.Nodes;
import io.leveret.bench.faults.history.Checker;
import io.leveret.bench.faults.history.History;
import io.leveret.bench.faults.load.Topology;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** Runs the fault test: {@code Faults WORK_FOLDER COUNT SEED [KIND...]}. */
public final class Faults {
  private static final int ROUND = 20;
  private static final int CASES_SHOWN = 8;

  private Faults() {}

  public static void main(String[] args) {
    boolean passed = false;
    try {
      List<Fault> kinds = Stream.of(args).skip(3).map(Fault::valueOf).toList();
      Random random = new Random(Long.parseLong(args[2]));
      System.out.println(args[1] + " faults, from the seed " + args[2]);
      List<Fault> plan =
          plan(
              kinds.isEmpty() ? List.of(Fault.values()) : kinds, Integer.parseInt(args[1]), random);
      passed = run(new Nodes(Path.of(args[0])), plan, random);
    } catch (IOException | InterruptedException | RuntimeException e) {
      System.err.println("The fault test could not run: " + e);
    }
    System.exit(passed ? 0 : 1);
  }

  /** Deals the kinds like cards, so that a short run has each. */
  private static List<Fault> plan(List<Fault> kinds, int count, Random random) {
    List<Fault> plan = new ArrayList<>();
    while (plan.size() < count) {
      plan.addAll(kinds);
      Collections.shuffle(plan.subList(plan.size() - kinds.size(), plan.size()), random);
    }
    return plan.subList(0, count);
  }

  private static boolean run(Nodes nodes, List<Fault> plan, Random random)
      throws IOException, InterruptedException {
    Network network = new Network();
    for (int node : Network.NODES) {
      nodes.start(node);
    }
    Map<Fault, List<Long>> resumedMs = new EnumMap<>(Fault.class);
    long startNs = System.nanoTime();
    boolean passed = true;
    for (int done = 0; passed && done < plan.size(); done += ROUND) {
      History history = new History(() -> (System.nanoTime() - startNs) / 1_000_000);
      List<Fault> faults = plan.subList(done, Math.min(plan.size(), done + ROUND));
      try {
        new Round(network, nodes, random, history, resumedMs).run(faults);
      } catch (IOException | TimeoutException e) {
        System.out.println("\nThe round ended without an audit, so much will seem lost.");
        history.complain(e + (e.getCause() == null ? "" : ": " + e.getCause()));
        nodes.dumpThreads();
        Thread.sleep(2_000);
      }
      nodes.errors().forEach(history::complain);
      System.out.printf(
          "Faults %d to %d: %s%n", done + 1, done + faults.size(), Checker.summarize(history));
      passed = judge(history);
    }
    resumedMs.forEach(Faults::printWaits);
    System.out.println(passed ? "Every promise was kept." : "FAILED");
    return passed;
  }

  private static boolean judge(History history) {
    Map<Checker.Breach, List<String>> breaches = Checker.check(history, Topology.UNORDERED);
    breaches.forEach(
        (breach, cases) -> {
          System.out.println(breach + ": " + cases.size());
          cases.stream().limit(CASES_SHOWN).forEach(what -> System.out.println("  " + what));
        });
    return breaches.isEmpty();
  }

  private static void printWaits(Fault fault, List<Long> waitsMs) {
    Collections.sort(waitsMs);
    System.out.printf(
        "%s hit the leader %d times: publishing resumed after %d ms at the median, %d ms at most%n",
        fault, waitsMs.size(), waitsMs.get(waitsMs.size() / 2), waitsMs.get(waitsMs.size() - 1));
  }
}
