package io.leveret.broker.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.Subscription;
import io.leveret.broker.session.SubscriptionSpec;
import io.leveret.broker.simulation.FaultyDisk;
import io.leveret.broker.simulation.Node;
import io.leveret.broker.simulation.QuietLog;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(QuietLog.class)
class DiskUseTest {
  private static final int SEGMENT = Node.Sizes.SMALL.segmentBytes();
  private static final String BODY = "x".repeat(200);

  /** Two segments of garbage, two spares, the one being written and the one being copied. */
  private static final int SLACK = 7 * SEGMENT;

  private final FaultyDisk disk = new FaultyDisk(new Random(1));

  @Test
  void aConsumedBacklogGivesItsSpaceBack() throws IOException {
    Node node = Node.start(disk);
    node.declare("q");
    node.send("q", bodies(2000));
    assertThat(disk.usedBytes()).isGreaterThan(100L * SEGMENT);

    assertThat(node.drain("q")).hasSize(2000);
    node.idle();

    assertThat(disk.usedBytes()).isLessThan(SLACK);
  }

  @Test
  void anIdleQueueWithAMessageInEverySegmentPinsNoneUnderConstantTraffic() throws IOException {
    Node node = Node.start(disk);
    node.declare("idle", "busy");
    Subscription consumer = node.subscribe(SubscriptionSpec.of("busy", SubscriptionSpec.Mode.PUSH));
    List<String> kept = new ArrayList<>();
    for (int round = 0; round < 1000; round++) {
      kept.add("kept " + round);
      node.session.publish(Node.persistent("idle", kept.get(round)), false);
      for (int i = 0; i < 12; i++) {
        node.session.publish(Node.persistent("busy", BODY), false);
      }
      node.session.flush();
      for (Delivery next; (next = consumer.poll()) != null; ) {
        node.session.ack(next.tag(), false);
      }
      node.session.flush();
      node.journal.step(false); // One turn for each batch: the journal is never idle.

      int liveBytes = 80 * kept.size();
      assertThat(disk.usedBytes() - scratchBytes())
          .as("in round %d", round)
          .isLessThan(2L * liveBytes + SLACK + liveBytes / 2);
    }
    node.stop();
    assertThat(Node.start(disk).drainBodies("idle")).isEqualTo(kept);
  }

  @Test
  void restartsDoNotPileUpSegments() throws IOException {
    for (int run = 0; run < 100; run++) {
      Node node = Node.start(disk);
      node.declare("q");
      node.send("q", "run " + run);
      node.idle();
      node.stop();
    }
    assertThat(disk.contents()).hasSizeLessThan(25);
    assertThat(Node.start(disk).drain("q")).hasSize(100);
  }

  /**
   * With little room, all the garbage is in the newest segment, or less than compaction waits for.
   */
  @ParameterizedTest
  @ValueSource(ints = {2_000, 6_000, 11_000, 1_000_000})
  void aFillingDiskRaisesTheAlarmEarlyAndClearsByItself(int roomBytes) throws IOException {
    int reserve = 2 * SEGMENT;
    disk.setCapacity(reserve + roomBytes);
    Node node = Node.start(disk, new Node.Sizes(SEGMENT, 1 << 20, 1 << 20, reserve));
    node.declare("q");
    for (int round = 0; round < 3; round++) {
      int sent = 0;
      for (; node.connection.mayPublish().isDone(); sent++) {
        node.send("q", BODY);
      }
      CompletableFuture<Void> waiting = node.connection.mayPublish();
      assertThat(node.connection.alarm()).isEqualTo("low on disk");
      assertThat(disk.freeBytes()).isGreaterThan(reserve / 2);

      assertThat(sent).isPositive();
      for (; sent > 0; sent--) {
        node.session.ack(node.get("q").tag(), false);
        node.session.flush();
        node.settle();
      }
      node.idle();
      node.timers.advance(1000);
      node.settle();

      assertThat(waiting).isCompleted();
      assertThat(node.journal.isStopped()).isFalse();
    }
  }

  @Test
  void anAlarmThatOthersCausedClearsWhenTheyMakeRoom() throws IOException {
    Node node = Node.start(disk, new Node.Sizes(SEGMENT, 1 << 20, 1 << 20, 4L * SEGMENT));
    node.declare("q");
    node.send("q", bodies(100));
    disk.setCapacity(disk.usedBytes() + 2L * SEGMENT);
    node.idle();
    CompletableFuture<Void> waiting = node.connection.mayPublish();
    assertThat(waiting).isNotDone();

    disk.setCapacity(Long.MAX_VALUE);
    node.idle();
    node.timers.advance(1000);
    node.settle();

    assertThat(waiting).isCompleted();
  }

  @Test
  @Timeout(60)
  void aTrickleOfRequestsDoesNotHideAFullDisk() throws Exception {
    try (Journal journal =
        new Journal(disk, new JournalOptions(SEGMENT, 1 << 20, SEGMENT, new Random(1)))) {
      journal.start();
      journal.written().get();
      journal.written().get(); // The first turn's look at the disk is over.
      disk.setCapacity(SEGMENT);
      while (!journal.isShortOfSpace()) {
        journal.written().get();
        Thread.sleep(5);
      }
    }
  }

  private long scratchBytes() throws IOException {
    return disk.list().contains("index.tmp") ? disk.get("index.tmp").length : 0;
  }

  private static String[] bodies(int count) {
    return Collections.nCopies(count, BODY).toArray(String[]::new);
  }
}
