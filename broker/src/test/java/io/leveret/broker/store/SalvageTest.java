package io.leveret.broker.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.leveret.broker.salvage.Salvage;
import io.leveret.broker.session.Binding;
import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.session.Transaction;
import io.leveret.broker.simulation.FaultyDisk;
import io.leveret.broker.simulation.Node;
import io.leveret.broker.simulation.QuietLog;
import io.leveret.broker.testing.Local;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(QuietLog.class)
class SalvageTest {
  private final FaultyDisk disk = new FaultyDisk(new Random(1));
  private Node node;
  private List<String> findings;

  @BeforeEach
  void start() throws IOException {
    node = Node.start(disk);
    node.declare("orders");
  }

  @Test
  void aDamagedMessageIsTheOnlyLossAndTheRestAreMarkedAsRepeats() throws IOException {
    node.send("orders", "first", "second", "third");
    int at = damage("second");

    List<Delivery> left = salvage().drain("orders");

    assertThat(left).map(Local::text).containsExactly("first", "third");
    assertThat(left).allMatch(Delivery::redelivered);
    int record =
        DamageTest.recordStarts(disk.get(Segment.name(1))).stream()
            .filter(start -> start < at)
            .reduce(0, Math::max);
    assertThat(findings.get(0)).contains(Segment.name(1), "at offset " + record);
  }

  @Test
  void aDamagedHeaderCostsNoMessage() throws IOException {
    node.send("orders", "first");
    node.stop();
    byte[] bytes = disk.get(Segment.name(1));
    Arrays.fill(bytes, 0, SegmentHeader.BYTES, (byte) 0);
    disk.put(Segment.name(1), bytes);

    assertThat(salvage().drainBodies("orders")).containsExactly("first");
    assertThat(findings).containsExactly(Segment.name(1) + ": its header is damaged.");
  }

  @Test
  void messagesOutliveTheDefinitionsOfTheirQueueAndVhost() throws IOException {
    node.await(node.session.bind(Binding.toQueue("amq.direct", "orders", "key")));
    node.send("orders", "first", "second");
    damage("queue/1");
    damage("vhost//");

    assertThat(salvage().drainBodies("salvaged-1")).containsExactly("first", "second");
    assertThat(String.join("\n", findings))
        .contains(
            "queue 'salvaged-1' in vhost '/'",
            "to 'orders' in vhost '/' is dropped",
            "vhost '/' is lost");
  }

  @Test
  void aTransactionWhosePublishIsLostDoesNotConsume() throws IOException {
    node.send("orders", "request");
    Transaction transaction = node.connection.begin();
    node.session.enlist(transaction);
    node.session.ack(node.get("orders").tag(), false);
    node.session.publish(Node.persistent("orders", "reply"), false);
    node.await(transaction.commit());
    damage("reply");

    assertThat(salvage().drainBodies("orders")).containsExactly("request");
  }

  @Test
  void aMissingSegmentIsReported() throws IOException {
    for (int i = 0; i < 3; i++) {
      node.send("orders", "run " + i);
      node.stop();
      node = Node.start(disk);
    }
    disk.delete(Segment.name(2));

    assertThat(salvage().drainBodies("orders")).containsExactly("run 0", "run 2");
    assertThat(findings).first().isEqualTo(Segment.name(2) + " is missing.");
  }

  @Test
  void aStreamKeepsTheOffsetsAfterItsLoss() throws IOException {
    node.await(
        node.session.declareQueue(QueueSpec.durable("log").withArgument("x-queue-type", "stream")));
    node.send("log", "zero", "one", "two");
    node.stop();
    damage("stream-2-00000000000000000000.seg", "one");

    List<Delivery> left = salvage().read("log");

    assertThat(left).map(Local::text).containsExactly("zero", "two");
    assertThat(left).map(Node::offsetOf).containsExactly(1L, 2L);
    assertThat(findings).singleElement().asString().contains("Stream 'log'", "offsets 1 to 1");
  }

  private int damage(String text) {
    node.idle();
    return damage(Segment.name(1), text);
  }

  private int damage(String file, String text) {
    byte[] bytes = disk.get(file);
    int at = new String(bytes, ISO_8859_1).indexOf(text);
    bytes[at] ^= 1;
    disk.put(file, bytes);
    return at;
  }

  private Node salvage() throws IOException {
    FaultyDisk saved = new FaultyDisk(new Random(2));
    findings = new Salvage(disk).into(saved).findings();
    return Node.start(saved);
  }
}
