package io.leveret.broker.engine.queue;

import static org.assertj.core.api.Assertions.assertThat;

import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.session.Subscription;
import io.leveret.broker.session.SubscriptionSpec;
import io.leveret.broker.simulation.FaultyDisk;
import io.leveret.broker.simulation.Node;
import java.io.IOException;
import java.util.Collections;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RetryPauseTest {
  @Test
  void aConsumerThatWaitedForTheDiskIsNotKeptWaitingWhileRetriesPauseTheQueue() throws IOException {
    FaultyDisk disk = new FaultyDisk(new Random(1));
    Node node = Node.start(disk);
    node.await(
        node.session.declareQueue(
            QueueSpec.durable("q").withArgument("x-delayed-retry-min", 60_000)));
    node.send("q", Collections.nCopies(12, "x".repeat(3000)).toArray(String[]::new));
    node.stop();
    node = Node.start(disk, new Node.Sizes(4096, 4096, 8192, 0));
    for (int i = 0; i < 9; i++) {
      node.get("q");
    }
    Subscription waiting = node.subscribe(SubscriptionSpec.of("q", SubscriptionSpec.Mode.GET));
    assertThat(waiting.poll()).isNull();
    assertThat(waiting.isDrained()).isFalse();

    node.session.nack(0, true, true);
    node.session.flush();
    node.settle();

    assertThat(waiting.isDrained()).isTrue();
  }
}
