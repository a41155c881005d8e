package io.leveret.broker.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.leveret.broker.message.FieldTable;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.simulation.FaultyDisk;
import io.leveret.broker.simulation.FaultyDisk.Fault;
import io.leveret.broker.simulation.Node;
import io.leveret.broker.simulation.QuietLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(QuietLog.class)
class StoreFailureTest {
  private final Random random = new Random(1);
  private final FaultyDisk disk = new FaultyDisk(random);

  /** A batch makes one write, and then one sync. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aFailedWriteOrSyncNacksWhatWasPendingAndStopsOnlyTheStore(int goodCalls) throws IOException {
    Node node = Node.start(disk);
    node.declare("q");
    node.send("q", "confirmed");
    CompletableFuture<Void> first = node.session.send(Node.persistent("q", "a"), false, 0);
    CompletableFuture<Void> second = node.session.send(Node.persistent("q", "b"), false, 0);
    disk.inject(Fault.EIO, goodCalls);

    for (CompletableFuture<Void> pending : List.of(first, second)) {
      assertThatThrownBy(() -> node.await(pending)).hasMessageContaining("the store has stopped");
    }
    Map<String, ByteBuffer> atFailure = disk.contents();
    assertThatThrownBy(() -> node.send("q", "later")).hasMessageContaining("the store has stopped");
    assertThatThrownBy(() -> node.declare("other")).hasMessageContaining("the store has stopped");
    node.await(
        node.session.declareQueue(new QueueSpec("light", false, false, false, FieldTable.EMPTY)));
    node.send("light", "still served");
    assertThat(node.drainBodies("light")).containsExactly("still served");
    node.stop();
    assertThat(disk.contents()).as("nothing is retried").isEqualTo(atFailure);
    assertThat(Node.start(disk).drainBodies("q")).startsWith("confirmed").doesNotContain("later");
  }

  @Test
  void aMessageThatAStoppedStoreCannotParkIsKeptForTheNextRun() throws IOException {
    Node node = Node.start(disk);
    node.await(
        node.session.declareQueue(QueueSpec.durable("q").withArgument("x-delivery-limit", 0)));
    node.send("q", "poison");
    node.session.nack(node.get("q").tag(), false, true);
    node.session.flush();
    disk.inject(Fault.CRASH, 0);
    node.journal.step(false);
    node.settle();
    disk.heal();

    assertThat(Node.start(disk).drainBodies("q")).containsExactly("poison");
  }

  @Test
  void bytesThatAFailedSyncLeftInTheCacheDoNotBecomeDamage() throws IOException {
    for (int trial = 0; trial < 40; trial++) {
      FaultyDisk failing = new FaultyDisk(random);
      Node node = Node.start(failing);
      node.declare("q");
      node.send("q", "confirmed");
      failing.inject(Fault.EIO, 1);
      assertThatThrownBy(() -> node.send("q", "nacked")).hasMessageContaining("stopped");
      Node.start(failing);
      failing.cutPower();

      assertThat(Node.start(failing).drainBodies("q")).startsWith("confirmed");
    }
  }

  @Test
  void aSpareThatAKilledProcessRenamedIsNotReusedUnderItsOldName() throws IOException {
    for (int trial = 0; trial < 40; trial++) {
      FaultyDisk failing = new FaultyDisk(random);
      try (Journal empty = new Journal(failing, new JournalOptions(4096, 4096, 0, new Random(0)))) {
        empty.step(false);
      }
      Node node = Node.start(failing);
      // The next sync of the folder is that of the first segment's becoming a spare.
      failing.injectAtFolderSync(Fault.CRASH, 0);
      node.idle();
      assertThat(failing.contents()).containsKey("spare-1");
      failing.injectAtFolderSync(Fault.CRASH, trial % 2);
      try {
        Node.start(failing);
      } catch (IOException expected) {
        assertThat(expected).hasMessage("Input/output error");
      }
      failing.heal();
      failing.cutPower();

      assertThat(Node.start(failing).journal.isStopped()).isFalse();
    }
  }
}
