package io.leveret.broker.cluster;

import static io.leveret.broker.testing.Amqp.consume;
import static io.leveret.broker.testing.Amqp.declare;
import static io.leveret.broker.testing.Amqp.drain;
import static io.leveret.broker.testing.Amqp.persistent;
import static io.leveret.broker.testing.Amqp.send;
import static io.leveret.broker.testing.Amqp.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.ShutdownSignalException;
import io.leveret.broker.session.BranchId;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.session.ReplyCode;
import io.leveret.broker.session.RetryPolicy;
import io.leveret.broker.session.SubscriptionSpec;
import io.leveret.broker.session.Transaction;
import io.leveret.broker.testing.Amqp.Inbox;
import io.leveret.broker.testing.Local;
import io.leveret.broker.testing.TestCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What clients of the other nodes see when the leader is killed. */
class FailoverTest {
  @RegisterExtension final TestCluster cluster = new TestCluster();

  @BeforeEach
  void form() throws Exception {
    cluster.formWithMortalLeader();
  }

  @Test
  void publishesInFlightArriveOnceAndInOrderWithTheirTrueOutcomes() throws Exception {
    Channel channel = cluster.channel("b");
    declare(channel, "q");
    declare(channel, "full", Map.of("x-max-length", 0, "x-overflow", "reject-publish"));
    Map<Long, Boolean> outcomes = new ConcurrentHashMap<>();
    ConcurrentSkipListSet<Long> open = new ConcurrentSkipListSet<>();
    BiConsumer<Collection<Long>, Boolean> settle =
        (tags, accepted) ->
            List.copyOf(tags)
                .forEach(
                    tag -> {
                      open.remove(tag);
                      outcomes.put(tag, accepted);
                    });
    channel.addConfirmListener(
        (tag, multiple) -> settle.accept(multiple ? open.headSet(tag, true) : List.of(tag), true),
        (tag, multiple) -> settle.accept(multiple ? open.headSet(tag, true) : List.of(tag), false));
    channel.confirmSelect();
    List<String> expected = new ArrayList<>();

    for (long tag = 1; tag <= 20_000; tag++) {
      open.add(tag);
      send(channel, tag % 10 == 0 ? "full" : "q", "" + tag);
      if (tag % 10 != 0) {
        expected.add("" + tag);
      }
      if (tag == 10_000) {
        await()
            .pollInterval(Duration.ofMillis(1))
            .pollDelay(Duration.ZERO)
            .until(() -> !outcomes.isEmpty());
        cluster.kill("a");
      }
    }

    await().atMost(Duration.ofSeconds(60)).until(open::isEmpty);
    assertThat(outcomes)
        .hasSize(20_000)
        .allSatisfy((tag, accepted) -> assertThat(accepted).isEqualTo(tag % 10 != 0));
    assertThat(channel.messageCount("q")).isEqualTo(expected.size());
    assertThat(consume(cluster.channel("c"), "q").next(expected.size())).isEqualTo(expected);
  }

  @Test
  void consumersGoOnAndOnlyTheDeadNodesQueuesGo() throws Exception {
    Channel survivor = cluster.channel("b");
    Channel doomed = cluster.channel("a");
    declare(survivor, "q");
    survivor.exchangeDeclare("transient", "fanout");
    String own = survivor.queueDeclare().getQueue();
    survivor.queueBind(own, "transient", "");
    survivor.queueDeclare("kept", false, false, true, null);
    survivor.queueDeclare("never-consumed", false, false, true, null);
    consume(survivor, "kept");
    doomed.queueDeclare("exclusive", false, true, false, null);
    doomed.queueDeclare("auto-delete", true, false, true, null);
    consume(doomed, "auto-delete");
    survivor.confirmSelect();
    send(survivor, "q", "acked", "unacked");
    survivor.basicPublish("transient", "", null, "not persistent".getBytes(UTF_8));
    survivor.waitForConfirmsOrDie();
    Inbox inbox = consume(survivor, "q");
    survivor.basicAck(inbox.next().getEnvelope().getDeliveryTag(), false);
    long staleTag = inbox.next().getEnvelope().getDeliveryTag();
    survivor.basicQos(0);

    cluster.kill("a");

    Delivery repeat = inbox.next();
    assertThat(text(repeat.getBody())).isEqualTo("unacked");
    assertThat(repeat.getEnvelope().isRedeliver()).isTrue();
    survivor.basicAck(staleTag, false);
    send(survivor, "q", "new");
    assertThat(inbox.next().getEnvelope().isRedeliver()).isFalse();
    survivor.basicPublish("transient", "", null, "later".getBytes(UTF_8));
    assertThat(drain(survivor, own)).containsExactly("not persistent", "later");
    cluster.channel("c").queueDeclare("exclusive", false, true, false, null);
    assertThatThrownBy(() -> cluster.channel("c").queueDeclarePassive(own))
        .hasStackTraceContaining("RESOURCE_LOCKED");
    await().until(() -> !exists("auto-delete"));
    assertThat(exists("kept") && exists("never-consumed")).isTrue();
    survivor.getConnection().close();
    assertThat(exists(own) || exists("kept")).isFalse();
  }

  @Test
  void countsDelaysDuplicatesDeadLettersAndPreparedBranchesSurvive() throws Exception {
    Channel channel = cluster.channel("b");
    declare(channel, "dead");
    declare(
        channel,
        "counted",
        Map.of(
            "x-delivery-limit",
            1,
            "x-dead-letter-exchange",
            "",
            "x-dead-letter-routing-key",
            "dead"));
    declare(channel, "unique", Map.of("x-message-deduplication", true));
    declare(channel, "later");
    declare(channel, "in");
    declare(channel, "out");
    channel.exchangeDeclare(
        "delay", "x-delayed-message", true, false, Map.of("x-delayed-type", "direct"));
    channel.queueBind("later", "delay", "");
    AMQP.BasicProperties.Builder withId =
        persistent().headers(Map.of("x-deduplication-header", "1"));
    send(channel, "unique", withId, "first");
    send(channel, "counted", "poison");
    send(channel, "in", "order");
    channel.basicNack(
        channel.basicGet("counted", false).getEnvelope().getDeliveryTag(), false, true);
    Local server = cluster.local("b");
    Transaction branch = server.begin();
    server.session.ack(server.pull("in").next().tag(), false);
    server.send("out", "invoice");
    BranchId id = new BranchId(1, "01", "02");
    branch.prepare(id).join();
    channel.basicPublish(
        "delay", "", persistent().headers(Map.of("x-delay", 1_000)).build(), "due".getBytes(UTF_8));
    channel.basicQos(0);

    cluster.kill("a");

    send(channel, "unique", withId, "repeat");
    assertThat(drain(channel, "unique")).containsExactly("first");
    GetResponse again = channel.basicGet("counted", false);
    assertThat(again.getProps().getHeaders()).containsEntry("x-delivery-count", 1L);
    channel.basicNack(again.getEnvelope().getDeliveryTag(), false, true);
    assertThat(consume(channel, "dead").next(1)).containsExactly("poison");
    assertThat(consume(channel, "later").next(1)).containsExactly("due");
    assertThat(drain(channel, "in")).isEmpty();
    assertThat(drain(channel, "out")).isEmpty();
    assertThat(cluster.local("c").connection.prepared().join())
        .as("another server's recovery")
        .isEmpty();
    assertThat(server.connection.prepared().join()).containsOnlyKeys(id);
    branch.commit().join();
    assertThat(drain(channel, "out")).containsExactly("invoice");
    assertThat(drain(channel, "in")).isEmpty();
  }

  @Test
  void aTransactionThatOnlyPublishedCommitsAndOneThatAckedRollsBack() throws Exception {
    Channel publisher = cluster.channel("b");
    Channel mover = cluster.channel("c");
    Stream.of("in", "out", "x", "y")
        .forEach(queue -> cluster.local("b").declare(QueueSpec.durable(queue)));
    send(mover, "in", "order");
    publisher.txSelect();
    send(publisher, "x", "1");
    mover.txSelect();
    mover.basicAck(mover.basicGet("in", false).getEnvelope().getDeliveryTag(), false);
    send(mover, "out", "invoice");
    mover.basicQos(0);

    cluster.kill("a");

    send(publisher, "y", "2");
    publisher.txCommit();
    assertThatThrownBy(mover::txCommit)
        .hasCauseInstanceOf(ShutdownSignalException.class)
        .hasStackTraceContaining("rolled back");
    Channel reader = cluster.channel("c");
    assertThat(drain(reader, "x")).containsExactly("1");
    assertThat(drain(reader, "y")).containsExactly("2");
    assertThat(drain(reader, "in")).containsExactly("order");
    assertThat(drain(reader, "out")).isEmpty();
  }

  @Test
  void aStreamKeepsItsOffsetsAndItsReadersTheirPlaces() throws Exception {
    Channel channel = cluster.channel("b");
    declare(channel, "s", Map.of("x-queue-type", "stream"));
    channel.confirmSelect();
    channel.basicQos(100);
    send(channel, "s", "0", "1");
    channel.waitForConfirmsOrDie();
    Inbox fromFirst = consume(channel, "s", Map.of("x-stream-offset", "first"));
    Inbox fromNext = consume(channel, "s");
    assertThat(fromFirst.next(2)).containsExactly("0", "1");

    cluster.kill("a");

    send(channel, "s", "2", "3");
    assertThat(fromFirst.next(2)).containsExactly("2", "3");
    assertThat(fromNext.next(2)).containsExactly("2", "3");
    assertThat(consume(channel, "s", Map.of("x-stream-offset", 1)).next(3))
        .containsExactly("1", "2", "3");
  }

  @Test
  void aRetryingStreamReaderGetsAgainOnlyWhatItHasNotSettled() throws Exception {
    Local local =
        cluster.local("b").declare(QueueSpec.durable("s").withArgument("x-queue-type", "stream"));
    local.send("s", "held", "parked", "acked", "prepared");
    Local.Taker reader =
        local.subscribe(
            SubscriptionSpec.of("s", SubscriptionSpec.Mode.PULL)
                .withArgument("x-stream-offset", "first")
                .withRetry(new RetryPolicy(1, 0, 1, 0)));
    reader.next();
    local.session.nack(reader.next().tag(), false, true);
    local.session.ack(reader.next().tag(), false);
    local.session.flush();
    Transaction branch = local.begin();
    local.session.ack(reader.next().tag(), false);
    branch.prepare(new BranchId(1, "01", "02")).join();
    local.session.enlist(null);

    cluster.kill("a");

    branch.rollback().join();
    local.send("s", "new");
    List<io.leveret.broker.session.Delivery> again =
        List.of(reader.next(), reader.next(), reader.next());
    assertThat(again.stream().map(next -> Local.text(next) + " " + next.redelivered()))
        .containsExactly("held true", "prepared true", "new false");
  }

  private boolean exists(String queue) {
    try (io.leveret.broker.session.Connection connection = cluster.local("c").connection) {
      return connection
          .openSession()
          .inspectQueue(queue)
          .handle(
              (info, refusal) ->
                  refusal == null || BrokerException.from(refusal).code() != ReplyCode.NOT_FOUND)
          .join();
    }
  }
}
