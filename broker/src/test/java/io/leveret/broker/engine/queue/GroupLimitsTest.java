package io.leveret.broker.engine.queue;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.leveret.broker.message.Address;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.Subscription;
import io.leveret.broker.session.SubscriptionSpec;
import io.leveret.broker.simulation.FaultyDisk;
import io.leveret.broker.simulation.Node;
import io.leveret.broker.testing.Local;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Messages that stand aside while another consumer has their group are still in the queue. */
class GroupLimitsTest {
  private static final SubscriptionSpec GROUPED =
      SubscriptionSpec.of("q", SubscriptionSpec.Mode.PULL)
          .withArgument(SubscriptionSpec.GROUPS, true);

  @ParameterizedTest
  @CsvSource({
    "x-max-length, 3, drop-head, a4 b2 a5",
    "x-max-length-bytes, 6, drop-head, a4 b2 a5",
    "x-max-length, 3, reject-publish, a2 a3 a4",
    "x-max-length-bytes, 6, reject-publish, a2 a3 a4",
    "x-max-length, 0, reject-publish, ''"
  })
  void theyCountTowardItsLimits(String limit, int value, String overflow, String left)
      throws IOException {
    Node node = Node.start(new FaultyDisk(new Random(1)));
    node.declare("q");
    send(node, "a1", "b1");
    List<Subscription> consumers =
        List.of(node.subscribe(GROUPED), node.subscribe(GROUPED), node.subscribe(GROUPED));
    List<Delivery> held = List.of(node.next(consumers.get(0)), node.next(consumers.get(1)));
    node.engine
        .vhosts()
        .get("/")
        .allQueues()
        .forEach(
            queue ->
                queue.reconfigure(
                    FieldTable.EMPTY.with(limit, value).with("x-overflow", overflow)));
    assertThat(node.next(consumers.get(2))).isNull();

    send(node, "a2", "a3", "a4", "b2", "a5");

    assertThat(held).map(Local::text).containsExactly("a1", "b1");
    consumers.forEach(Subscription::cancel);
    assertThat(String.join(" ", node.drainBodies("q"))).isEqualTo(left);
  }

  private static void send(Node node, String... bodies) {
    for (String body : bodies) {
      FieldTable headers = FieldTable.EMPTY.with("JMSXGroupID", body.substring(0, 1));
      node.session.publish(
          new Message(
              Address.of("", "q"),
              MessageProperties.builder().headers(headers).build(),
              body.getBytes(UTF_8)),
          false);
      node.session.flush();
      node.settle();
    }
  }
}
