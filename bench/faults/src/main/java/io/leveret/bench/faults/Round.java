package io.leveret.bench.faults;

import static io.leveret.bench.faults.cluster.Network.NODES;
import static io.leveret.bench.faults.cluster.Network.allBut;

import io.leveret.bench.faults.cluster.Network;
import io.leveret.bench.faults.cluster.Nodes;
import io.leveret.bench.faults.history.History;
import io.leveret.bench.faults.history.History.Harm;
import io.leveret.bench.faults.load.Load;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Some faults under load, on new queues and with a history of their own. */
final class Round {
  private static final long RECOVERY_MS = 120_000;

  /** Past the times after which nodes give up on each other. */
  private static final int LONG_MS = 18_000;

  private final Network network;
  private final Nodes nodes;
  private final Random random;
  private final History history;
  private final Load load;
  private final Map<Fault, List<Long>> resumedMs;

  /** When the last fault took hold. */
  private long struckMs;

  /**
   * Makes it.
   *
   * @param resumedMs takes how long the other nodes' publishers waited after each loss of a leader
   */
  Round(
      Network network,
      Nodes nodes,
      Random random,
      History history,
      Map<Fault, List<Long>> resumedMs) {
    this.network = network;
    this.nodes = nodes;
    this.random = random;
    this.history = history;
    this.load = new Load(history);
    this.resumedMs = resumedMs;
  }

  void run(List<Fault> faults) throws IOException, InterruptedException, TimeoutException {
    await("serve", () -> NODES.stream().filter(n -> !load.isServedBy(n)).toList());
    awaitVoters();
    load.start(any(NODES));
    awaitClients();
    for (Fault fault : faults) {
      Thread.sleep(random.nextInt(1_000));
      suffer(fault);
    }
    load.stop();
    load.audit(any(NODES));
  }

  private void suffer(Fault fault) throws IOException, InterruptedException, TimeoutException {
    int leader = nodes.leader();
    int follower = any(allBut(leader));
    int node = any(NODES);
    int lastsMs = random.nextInt(12) == 0 ? LONG_MS : random.nextInt(100, 4_000);
    long fromMs = history.nowMs();
    System.out.printf(
        "%tT, %d ms: %s for %d ms, while n%d leads",
        System.currentTimeMillis(), fromMs, fault, lastsMs, leader);
    List<Integer> victims =
        switch (fault) {
          case KILL_LEADER -> kill(List.of(leader), lastsMs);
          case KILL_FOLLOWER -> kill(List.of(follower), lastsMs);
          case KILL_TWO -> kill(allBut(node), lastsMs);
          case KILL_ALL -> kill(NODES, 0);
          case KILL_LEADERS_IN_TURN -> killInTurn(leader);
          case PAUSE_LEADER -> pause(leader, lastsMs);
          case PAUSE_FOLLOWER -> pause(follower, lastsMs);
          case ISOLATE_LEADER -> cut(leader, allBut(leader), lastsMs);
          case ISOLATE_FOLLOWER -> cut(follower, allBut(follower), lastsMs);
          case CUT_LINK -> cut(node, List.of(any(allBut(node))), lastsMs);
          case STOP_LEADER -> stop(leader, lastsMs);
          case STOP_FOLLOWER -> stop(follower, lastsMs);
          case WIPE -> wipe(node);
          case WIPE_AND_KILL -> wipeAndKill(node, any(NODES), lastsMs / 10);
        };
    System.out.print("; it hit " + victims);
    try {
      awaitClients();
      awaitVoters();
    } finally {
      victims.forEach(victim -> history.harm(Harm.DISTURBED, victim, fromMs));
    }
    if (victims.equals(List.of(leader))) {
      long waitMs =
          allBut(leader).stream()
              .mapToLong(other -> history.resumedAfterMs(other, struckMs).orElseThrow())
              .max()
              .orElseThrow();
      resumedMs.computeIfAbsent(fault, f -> new ArrayList<>()).add(waitMs);
      System.out.printf("; publishing resumed after %d ms", waitMs);
    }
    System.out.printf("; all well after %d ms%n", history.nowMs() - fromMs);
  }

  private List<Integer> kill(List<Integer> victims, int lastsMs)
      throws IOException, InterruptedException {
    nodes.kill(victims);
    hold(lastsMs);
    for (int node : NODES) {
      if (victims.size() == 2 && !victims.contains(node)) {
        history.harm(Harm.IN_MINORITY, node, struckMs);
      }
    }
    for (int victim : victims) {
      nodes.start(victim);
    }
    return victims.size() == 2 ? NODES : victims;
  }

  private List<Integer> killInTurn(int leader)
      throws IOException, InterruptedException, TimeoutException {
    kill(List.of(leader), 0);
    await("serve", () -> load.isServedBy(leader) ? List.of() : List.of(leader));
    int successor = nodes.leader();
    kill(List.of(successor), 0);
    return List.of(leader, successor);
  }

  private List<Integer> pause(int victim, int lastsMs) throws IOException, InterruptedException {
    nodes.signal(victim, "STOP");
    hold(lastsMs);
    nodes.signal(victim, "CONT");
    return List.of(victim);
  }

  private List<Integer> cut(int victim, List<Integer> others, int lastsMs)
      throws IOException, InterruptedException {
    for (int other : others) {
      network.cut(victim, other);
    }
    hold(lastsMs);
    if (others.size() == 2) {
      history.harm(Harm.IN_MINORITY, victim, struckMs);
    }
    network.heal();
    return others.size() == 2 ? List.of(victim) : List.of(victim, others.get(0));
  }

  private List<Integer> stop(int victim, int lastsMs) throws IOException, InterruptedException {
    nodes.stop(victim);
    hold(lastsMs);
    nodes.start(victim);
    return List.of(victim);
  }

  private List<Integer> wipe(int victim) throws IOException, InterruptedException {
    nodes.kill(List.of(victim));
    hold(0);
    nodes.wipe(victim);
    nodes.start(victim);
    return List.of(victim);
  }

  private List<Integer> wipeAndKill(int wiped, int victim, int afterMs)
      throws IOException, InterruptedException, TimeoutException {
    wipe(wiped);
    await("start", () -> nodes.listens(wiped) ? List.of() : List.of(wiped));
    Thread.sleep(afterMs);
    kill(List.of(victim), 0);
    return NODES;
  }

  private void hold(int lastsMs) throws InterruptedException {
    struckMs = history.nowMs();
    Thread.sleep(lastsMs);
  }

  /** Waits twice, since a client's first step may be an answer from before the fault. */
  private void awaitClients() throws InterruptedException, TimeoutException {
    for (int pass = 0; pass < 2; pass++) {
      long sinceMs = history.nowMs() + 200;
      await("go on", () -> load.idleSince(sinceMs));
    }
  }

  private void awaitVoters() throws InterruptedException, TimeoutException {
    await("see three voters", () -> NODES.stream().filter(n -> !nodes.seesAllVote(n)).toList());
  }

  private void await(String what, Supplier<List<?>> laggards)
      throws InterruptedException, TimeoutException {
    long deadlineMs = history.nowMs() + RECOVERY_MS;
    for (List<?> late = laggards.get(); !late.isEmpty(); late = laggards.get()) {
      Thread.sleep(100);
      if (history.nowMs() > deadlineMs) {
        throw new TimeoutException(late + " did not " + what);
      }
    }
  }

  private int any(List<Integer> some) {
    return some.get(random.nextInt(some.size()));
  }
}
