package io.leveret.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.leveret.broker.session.Delivery;
import java.io.IOException;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Whatever a client may have seen before is marked as redelivered. */
@ExtendWith(QuietLog.class)
class RepeatsTest {
  private final FaultyDisk disk = new FaultyDisk(new Random(1));

  @Test
  void aCleanStopMarksWhatAnOpenTransactionHeldAndNothingElse() throws IOException {
    Node node = Node.start(disk);
    node.declare("q");
    node.send("q", "seen", "unseen");
    node.session.enlist(node.connection.begin());
    node.session.ack(node.get("q").tag(), false);
    node.connection.close();
    node.stop();

    assertThat(Node.start(disk).drain("q")).map(Delivery::redelivered).containsExactly(true, false);
  }

  @Test
  void aDelayedMessageWhoseReleaseWasUndoneIsMarked() throws IOException {
    Node node = Node.start(disk);
    node.declare("q");
    node.await(node.session.send(Node.persistent("q", "late"), false, Node.START_MS + 10));
    FaultyDisk synced = disk.copy();
    assertThat(after(10, node).get("q").redelivered()).isFalse();

    assertThat(after(10, Node.start(synced)).get("q").redelivered()).isTrue();
  }

  @Test
  void aDeadLetterWhoseMoveWasUndoneIsMarked() throws IOException {
    Node node = Node.start(disk);
    node.declare(Kind.DEAD);
    node.await(node.session.declareQueue(Kind.CLASSIC.spec(1).withArgument("x-message-ttl", 5)));
    node.send(Kind.CLASSIC.name(), "brief");
    FaultyDisk synced = disk.copy();
    assertThat(after(10, node).get(Kind.DEAD).redelivered()).isFalse();

    assertThat(after(10, Node.start(synced)).get(Kind.DEAD).redelivered()).isTrue();
  }

  private static Node after(long ms, Node node) {
    node.timers.advance(ms);
    node.settle();
    return node;
  }
}
