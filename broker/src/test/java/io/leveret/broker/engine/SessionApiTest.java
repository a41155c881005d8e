package io.leveret.broker.engine;

import static io.leveret.broker.testing.Local.persistent;
import static io.leveret.broker.testing.Local.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.leveret.broker.message.Address;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.Message;
import io.leveret.broker.session.BranchId;
import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.session.RetryPolicy;
import io.leveret.broker.session.SubscriptionSpec;
import io.leveret.broker.session.SubscriptionSpec.Mode;
import io.leveret.broker.session.Transaction;
import io.leveret.broker.testing.Local;
import io.leveret.broker.testing.Local.Taker;
import io.leveret.broker.testing.TestBroker;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SessionApiTest {
  private static final BranchId BRANCH = BranchId.of(1, new byte[] {1}, new byte[] {2});
  private static final SubscriptionSpec PULL = SubscriptionSpec.of("in", Mode.PULL);

  @RegisterExtension final TestBroker broker = new TestBroker().with("memory.budget", "2MiB");
  private Local local;

  @BeforeEach
  void declare() {
    local = new Local(broker).declare(QueueSpec.durable("in")).declare(QueueSpec.durable("out"));
  }

  private Transaction moveOne() throws InterruptedException {
    Delivery first = local.pull("in").next();
    Transaction transaction = local.begin();
    local.session.ack(first.tag(), false);
    local.send("out", "reply to " + text(first));
    local.session.close();
    return transaction;
  }

  private List<String> drain(String queue) throws InterruptedException {
    return new Local(broker).pull(queue).drain();
  }

  @Test
  void aTransactionOutlivesItsSessionAndShowsNothingUntilItCommits() throws Exception {
    local.send("in", "1");
    Transaction transaction = moveOne();
    assertThat(drain("in")).isEmpty();
    assertThat(drain("out")).isEmpty();

    transaction.commit().join();

    assertThat(drain("out")).containsExactly("reply to 1");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aPreparedBranchHoldsItsMessagesAcrossRestartsUntilItIsDecided(boolean commits)
      throws Exception {
    local.send("in", "1", "2");
    moveOne().prepare(BRANCH).join();
    broker.restart();
    broker.restart();
    assertThat(new Local(broker).subscribe(SubscriptionSpec.of("in", Mode.BROWSE)).drain())
        .containsExactly("2");
    Transaction recovered = new Local(broker).connection.prepared().join().get(BRANCH);

    (commits ? recovered.commit() : recovered.rollback()).join();

    assertThat(drain("in")).isEqualTo(commits ? List.of("2") : List.of("1", "2"));
    broker.restart();
    assertThat(drain("out")).isEqualTo(commits ? List.of("reply to 1") : List.of());
    assertThat(new Local(broker).connection.prepared().join()).isEmpty();
  }

  @Test
  void aFullQueueRollsTheWholeTransactionBack() throws Exception {
    local.declare(
        QueueSpec.durable("full")
            .withArgument("x-max-length", 0)
            .withArgument("x-overflow", "reject-publish"));
    local.send("in", "1");
    Transaction transaction = moveOne();
    Local joined = new Local(broker);
    joined.session.enlist(transaction);
    joined.send("full", "too many");

    assertThatThrownBy(() -> transaction.commit().join())
        .hasMessageContaining("queue 'full' in vhost '/' is full");

    assertThat(drain("in")).containsExactly("1");
    assertThat(drain("out")).isEmpty();
  }

  @Test
  void failuresAreRetriedBehindOtherMessagesAndThenParkedWithTheirCause() throws Exception {
    local.declare(QueueSpec.durable("DLQ")).send("in", "poison");
    Taker taker = local.subscribe(PULL.withRetry(new RetryPolicy(3, 10, 2, 15)));

    for (int attempt = 0; attempt < 3; attempt++) {
      Delivery delivery = taker.next();
      assertThat(delivery.failedAttempts()).isEqualTo(attempt);
      delivery.explainFailure("attempt " + attempt);
      Transaction transaction = local.begin();
      local.session.ack(delivery.tag(), false);
      transaction.rollback().join();
    }

    FieldTable parked = local.pull("DLQ").next().message().properties().headers();
    assertThat(parked.get("x-exception")).isEqualTo("attempt 2");
    assertThat(parked.get("x-first-death-reason")).isEqualTo("delivery_limit");
  }

  @Test
  void selectorsAndBrowsersReachMessagesOnDiskAndLeaveTheRestInOrder() throws Exception {
    for (int n = 0; n < 4_000; n++) {
      local.publish(
          "in",
          persistent()
              .correlationId("id" + n)
              .headers(FieldTable.of(Map.of("n", n, "padding", "x".repeat(1_000)))),
          "" + n);
    }

    for (int n : new int[] {3_999, 2_000, 7}) {
      assertThat(
              local
                  .subscribe(PULL.withArgument("x-selector", "JMSCorrelationID = 'id" + n + "'"))
                  .drain())
          .containsExactly("" + n);
    }
    assertThat(local.subscribe(PULL.withArgument("x-selector", "n BETWEEN 1999 AND 2001")).drain())
        .containsExactly("1999", "2001");

    List<String> rest =
        IntStream.range(0, 3_999)
            .filter(n -> n != 7 && (n < 1_999 || n > 2_001))
            .mapToObj(String::valueOf)
            .toList();
    assertThat(local.subscribe(SubscriptionSpec.of("in", Mode.BROWSE)).drain()).isEqualTo(rest);
    assertThat(drain("in")).isEqualTo(rest);
  }

  @Test
  void aSelectorSeesAMessageThatComesBackBehindIt() throws Exception {
    local.send("in", "1", "2");
    Local other = new Local(broker);
    other.pull("in").next();
    Taker selecting = local.subscribe(PULL.withArgument("x-selector", "n IS NULL"));
    assertThat(selecting.drain()).containsExactly("2");

    other.session.close();

    assertThat(selecting.drain()).containsExactly("1");
  }

  @Test
  void aGroupStaysInOrderAcrossConsumersAndRetriesWhileOthersGoOn() throws Exception {
    for (String body : List.of("a1", "a2", "b1", "a3")) {
      local.publish(
          "in",
          persistent().headers(FieldTable.of(Map.of("JMSXGroupID", body.substring(0, 1)))),
          body);
    }
    SubscriptionSpec grouped =
        PULL.withArgument(SubscriptionSpec.GROUPS, true).withRetry(new RetryPolicy(0, 20, 1, 20));
    Delivery first = local.subscribe(grouped).next();
    Taker other = new Local(broker).subscribe(grouped);
    assertThat(other.drain()).containsExactly("b1");

    local.session.nack(first.tag(), false, true);
    local.session.flush();

    assertThat(List.of(text(other.next()), text(other.next()), text(other.next())))
        .containsExactly("a1", "a2", "a3");
  }

  @Test
  void aDelayedSendWaitsWhileLaterOnesPass() throws Exception {
    long dueMs = System.currentTimeMillis() + 300;
    for (long notBeforeMs : new long[] {dueMs + 600_000, dueMs}) {
      local
          .session
          .send(
              new Message(
                  Address.of("", "in"), persistent().build(), ("" + notBeforeMs).getBytes(UTF_8)),
              true,
              notBeforeMs)
          .join();
    }

    broker.restart();

    assertThat(text(new Local(broker).pull("in").next())).isEqualTo("" + dueMs);
    assertThat(System.currentTimeMillis()).isGreaterThanOrEqualTo(dueMs);
  }
}
