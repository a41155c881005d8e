package io.leveret.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.leveret.broker.simulation.FaultyDisk.Fault;
import io.leveret.broker.store.UnreadableJournalException;
import java.io.IOException;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/** One seed's life of a broker: runs that end in a fault or a stop, each followed by an audit. */
final class Simulation {
  private static final int RUNS = 12;
  private static final int MAX_ACTIONS = 150;

  private final long seed;
  private final Random random;
  private final FaultyDisk disk;
  private final Model model = new Model();
  private final Receiver receiver;
  private long nowMs = Node.START_MS;
  private int nextId;
  private int crashes;

  Simulation(long seed, BooleanSupplier skipsSync) {
    this.seed = seed;
    this.random = new Random(new SplittableRandom(seed).nextLong());
    this.disk = new FaultyDisk(random);
    this.receiver = new Receiver(model, random);
    disk.skipSyncs(skipsSync);
  }

  /** Returns the number of crashes that it came through. */
  int run() {
    try {
      for (int run = 0; run < RUNS; run++) {
        serve(start());
      }
      empty(start());
      return crashes;
    } catch (IOException | RuntimeException | AssertionError e) {
      throw new AssertionError("seed " + seed + ": " + e.getMessage(), e);
    }
  }

  private Node start() throws IOException {
    while (true) {
      FaultyDisk before = disk.copy();
      if (random.nextInt(4) == 0) {
        injectFault(60);
      }
      try {
        Node node = new Node(disk, sizes(), nowMs, random);
        if (disk.hasStruck()) {
          crash();
          continue;
        }
        disk.heal();
        model.recover(new Audit(new Node(before, Node.Sizes.SMALL, nowMs, random), random));
        receiver.restarted();
        return node;
      } catch (IOException e) {
        if (e instanceof UnreadableJournalException || !disk.hasStruck()) {
          throw e;
        }
        crash();
      }
    }
  }

  private void serve(Node node) {
    Client client = new Client(node, model, receiver, random, () -> nextId++);
    if (random.nextInt(4) > 0) {
      injectFault(300);
    }
    for (int left = random.nextInt(MAX_ACTIONS); left > 0 && !node.journal.isStopped(); left--) {
      client.act();
    }
    nowMs = node.timers.nowMs() + 2L * random.nextInt(50);
    assertThat(disk.hasStruck() || !node.journal.isStopped())
        .as("the store stops only for a fault")
        .isTrue();
    if (!node.journal.isStopped() && random.nextBoolean()) {
      crash();
      return;
    }
    if (!disk.hasStruck() && random.nextBoolean()) {
      injectFault(12);
    }
    if (random.nextBoolean()) {
      client.closeSession();
    }
    node.stop();
    client.checkAllAnswered();
    if (disk.hasStruck()) {
      crash();
    } else {
      model.allSynced();
      disk.heal();
      disk.cutPower();
    }
  }

  /**
   * The process dies, and mostly the machine with it. If not, unsynced writes can still be lost.
   */
  private void crash() {
    crashes++;
    receiver.crashed(nextId);
    disk.heal();
    if (random.nextInt(3) > 0) {
      disk.cutPower();
    } else if (random.nextBoolean()) {
      disk.injectAtFolderSync(Fault.CRASH, random.nextInt(2));
    }
  }

  /** Ends with a run that has had traffic, since the audits only empty fresh ones. */
  private void empty(Node node) {
    Client client = new Client(node, model, receiver, random, () -> nextId++);
    for (int i = 0; i < MAX_ACTIONS; i++) {
      client.act();
    }
    client.finish();
    assertThat(node.engine.memoryUsed()).as("memory once all is consumed").isZero();
  }

  private void injectFault(int withinCalls) {
    if (random.nextInt(4) == 0) {
      disk.injectAtFolderSync(Fault.CRASH, random.nextInt(1 + withinCalls / 20));
    } else {
      disk.inject(
          random.nextBoolean() ? Fault.CRASH : random.nextBoolean() ? Fault.EIO : Fault.ENOSPC,
          random.nextInt(withinCalls));
    }
  }

  private Node.Sizes sizes() {
    return new Node.Sizes(
        2048 << random.nextInt(3),
        256L << random.nextInt(8),
        8192L << random.nextInt(7),
        random.nextInt(8) == 0 ? Long.MAX_VALUE : 0);
  }
}
