package io.leveret.broker.engine.flow;

import static io.leveret.broker.testing.Local.persistent;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.leveret.broker.message.Address;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.Message;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.session.SubscriptionSpec;
import io.leveret.broker.testing.Local;
import io.leveret.broker.testing.TestBroker;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What each client may keep in memory must not add up to an alarm that never ends. */
@Timeout(value = 40, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class AlarmTest {
  private static final int BUDGET = 2 << 20;
  private static final String BODY = "x".repeat(40 << 10);
  private static final int CROWD = 2 * BUDGET / BODY.length();
  private static final QueueSpec STREAM =
      QueueSpec.durable("s").withArgument("x-queue-type", "stream");

  @RegisterExtension final TestBroker broker = new TestBroker().with("memory.budget", "2MiB");
  private Local local;

  @BeforeEach
  void connect() {
    local = new Local(broker);
  }

  private void awaitNoAlarm() {
    await().until(() -> local.connection.alarm() == null);
  }

  private Local.Taker readStream(int prefetch) {
    return local.subscribe(
        new SubscriptionSpec(
                "s", SubscriptionSpec.Mode.PUSH, false, false, prefetch, FieldTable.EMPTY, null)
            .withArgument("x-stream-offset", "first"));
  }

  @Test
  void manyConsumersThatEachHoldOneMessageDoNotBlockPublishers() throws Exception {
    local.declare(QueueSpec.durable("q"));
    for (int n = 0; n < CROWD; n++) {
      local.send("q", BODY);
    }

    for (int n = 0; n < CROWD; n++) {
      local.pull("q").next();
    }

    awaitNoAlarm();
    local.session.recover();
    local.session.flush();
    assertThat(local.pull("q").drain()).hasSize(CROWD).containsOnly(BODY);
  }

  @Test
  void manyQueuesThatEachWaitToRetryOneMessageDoNotBlockPublishers() throws Exception {
    for (int n = 0; n < CROWD; n++) {
      local.declare(QueueSpec.durable("q" + n).withArgument("x-delayed-retry-min", 3_600_000));
      awaitNoAlarm();
      local.send("q" + n, BODY);
      local.session.nack(local.pull("q" + n).next().tag(), false, true);
      local.session.flush();
    }

    awaitNoAlarm();
  }

  @Test
  void theIndexesOfManyDeepReplyQueuesDoNotBlockPublishers() throws Exception {
    for (int q = 0; q < 5; q++) {
      local.declare(QueueSpec.durable("q" + q));
      for (int n = 0; n < 6_000; n++) {
        local.publish("q" + q, persistent().correlationId("id" + n), "reply " + n);
      }
    }

    for (int q = 0; q < 5; q++) {
      SubscriptionSpec last =
          SubscriptionSpec.of("q" + q, SubscriptionSpec.Mode.PULL)
              .withArgument(SubscriptionSpec.SELECTOR, "JMSCorrelationID = 'id5999'");
      assertThat(local.subscribe(last).drain()).containsExactly("reply 5999");
    }

    awaitNoAlarm();
  }

  @Test
  void manyIdleStreamConsumersDoNotBlockPublishers() throws Exception {
    local.declare(STREAM).send("s", BODY, BODY, BODY);

    for (int n = 0; n < CROWD; n++) {
      readStream(1).next();
    }

    awaitNoAlarm();
  }

  @Test
  void aStreamConsumerThatTheAlarmStoppedGoesOnWhenItIsOver() throws Exception {
    local.declare(STREAM);
    for (int n = 0; n < 1_025; n++) {
      local.send("s", "m" + n);
    }
    local.connection.charge(BUDGET);
    Local.Taker reader = readStream(2_000);
    for (int n = 0; n < 1_024; n++) {
      reader.next();
    }
    await().until(() -> reader.subscription.backlog() == 1);
    assertThat(reader.subscription.poll()).isNull();

    local.connection.charge(-BUDGET);

    // Only a dispatch takes it out of the backlog, and no poll here starts one.
    await().until(() -> reader.subscription.backlog() == 0);
    assertThat(Local.text(reader.next())).isEqualTo("m1024");
  }

  @Test
  void returnsThatWaitForACommitCountAgainstTheLimitForTransactions() {
    Message unroutable =
        new Message(Address.of("", "nowhere"), persistent().build(), new byte[BODY.length()]);
    local.begin();

    assertThatThrownBy(
            () -> {
              for (int n = 0; n < CROWD; n++) {
                local.session.publish(unroutable, true);
              }
            })
        .hasMessageContaining("open transactions may hold");
  }

  @Test
  void soDoManySmallTransactions() {
    Message small = new Message(Address.of("", "q"), persistent().build(), new byte[32 << 10]);

    assertThatThrownBy(
            () -> {
              for (int n = 0; n < 1_000; n++) {
                Local another = new Local(local.connection);
                another.begin();
                another.session.publish(small, true);
              }
            })
        .hasMessageContaining("open transactions may hold");
  }
}
