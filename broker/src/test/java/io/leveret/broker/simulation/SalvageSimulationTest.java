package io.leveret.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.leveret.broker.engine.queue.MessageQueue;
import io.leveret.broker.engine.stream.StreamQueue;
import io.leveret.broker.salvage.Salvage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Salvages the folders that random traffic leaves. */
@ExtendWith(QuietLog.class)
class SalvageSimulationTest {
  private final Model model = new Model();
  private Random random;
  private FaultyDisk disk;
  private long nowMs;
  private int nextId;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("simulation.salvages", 60));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aSoundFolderComesThroughWhole(int seed) throws IOException {
    runAndCrash(seed);
    FaultyDisk saved = new FaultyDisk(random);

    assertThat(new Salvage(disk).into(saved).findings()).isEmpty();

    saved.cutPower();
    model.recover(new Audit(new Node(saved, Node.Sizes.SMALL, nowMs, random), random));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void whateverTheDamageTheNewFolderOpensAndEmpties(int seed) throws IOException {
    runAndCrash(seed);
    for (int left = 1 + random.nextInt(4); left > 0; left--) {
      damage();
    }
    Map<String, ByteBuffer> before = disk.contents();
    FaultyDisk saved = new FaultyDisk(random);

    new Salvage(disk).into(saved);

    assertThat(disk.contents()).isEqualTo(before);
    saved.cutPower();
    Node node = new Node(saved, Node.Sizes.SMALL, nowMs, random);
    node.await(node.connection.prepared()).values().forEach(branch -> node.await(branch.commit()));
    node.timers.advance(2 * Letter.MAX_DELAY_MS);
    for (int pass = 0; pass < 2; pass++) { // The first makes dead letters.
      node.settle();
      for (MessageQueue queue : node.engine.vhosts().get("/").allQueues().toList()) {
        if (queue instanceof StreamQueue) {
          assertThat(node.read(queue.spec().name())).hasSize((int) queue.info().messages());
        } else {
          node.drain(queue.spec().name());
          assertThat(queue.info().messages()).isZero();
        }
      }
    }
    assertThat(node.journal.isStopped()).isFalse();
    assertThat(node.engine.memoryUsed()).isZero();
  }

  private void runAndCrash(int seed) throws IOException {
    random = new Random(new SplittableRandom(seed).nextLong());
    disk = new FaultyDisk(random);
    Node node = new Node(disk, Node.Sizes.SMALL, Node.START_MS, random);
    Client client = new Client(node, model, new Receiver(model, random), random, () -> nextId++);
    for (int i = 0; i < 400; i++) {
      client.act();
    }
    nowMs = node.timers.nowMs();
    disk.cutPower();
  }

  private void damage() throws IOException {
    List<String> names = disk.list().stream().filter(name -> name.endsWith(".seg")).toList();
    String name = names.get(random.nextInt(names.size()));
    byte[] bytes = disk.get(name);
    int from = random.nextInt(4) == 0 ? 0 : random.nextInt(bytes.length + 1);
    for (int at = from, to = Math.min(bytes.length, from + 1 + random.nextInt(600));
        at < to;
        at++) {
      bytes[at] = (byte) random.nextInt();
    }
    disk.put(name, random.nextInt(6) == 0 ? Arrays.copyOf(bytes, from) : bytes);
    if (names.size() > 4 && random.nextInt(6) == 0) {
      disk.delete(name);
    }
  }
}
