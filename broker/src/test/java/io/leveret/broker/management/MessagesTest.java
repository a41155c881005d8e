package io.leveret.broker.management;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import io.leveret.broker.message.Address;
import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import io.leveret.broker.session.BranchId;
import io.leveret.broker.session.Connection;
import io.leveret.broker.session.Session;
import io.leveret.broker.session.Transaction;
import io.leveret.broker.testing.Http;
import io.leveret.broker.testing.TestBroker;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MessagesTest {
  @RegisterExtension final TestBroker broker = new TestBroker().with("memory.budget", "4MiB");
  private final Http http = new Http(broker);
  private Channel channel;

  @BeforeEach
  void declare() throws Exception {
    channel = broker.channel();
    channel.confirmSelect();
    channel.queueDeclare("dead", true, false, false, null);
    channel.queueDeclare(
        "work",
        true,
        false,
        false,
        Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", "dead"));
    channel.queueBind("work", "amq.topic", "order.*");
  }

  private void publish(String... bodies) throws Exception {
    for (String body : bodies) {
      channel.basicPublish(
          "amq.topic",
          "order.new",
          new AMQP.BasicProperties.Builder().deliveryMode(2).build(),
          body.getBytes(UTF_8));
    }
    channel.waitForConfirmsOrDie();
  }

  private void kill(String... bodies) throws Exception {
    publish(bodies);
    for (int i = 0; i < bodies.length; i++) {
      channel.basicReject(channel.basicGet("work", false).getEnvelope().getDeliveryTag(), false);
    }
    await().until(() -> http.queue("dead").number("messages") == bodies.length);
  }

  private List<String> bodies(String queue, String query) throws Exception {
    return http.get("/api/queues/%2F/" + queue + "/messages?" + query).objects("items").stream()
        .map(item -> item.text("payload"))
        .toList();
  }

  @Test
  void everyEventIsCountedOnce() throws Exception {
    publish("a", "b", "c");
    channel.basicPublish("amq.topic", "nowhere", null, new byte[0]);
    channel.basicNack(channel.basicGet("work", false).getEnvelope().getDeliveryTag(), false, true);
    channel.basicAck(channel.basicGet("work", false).getEnvelope().getDeliveryTag(), false);
    channel.basicGet("work", false);

    assertThat(
            Stream.of(
                    "messages_ready",
                    "messages_unacknowledged",
                    "message_stats.publish",
                    "message_stats.get",
                    "message_stats.ack",
                    "message_stats.redeliver")
                .map(http.queue("work")::at))
        .containsExactly(1L, 1L, 3L, 3L, 1L, 1L);
    assertThat(
            Stream.of("publish_in", "publish_out", "unroutable")
                .map(http.get("/api/exchanges/%2F/amq.topic").object("message_stats")::get))
        .containsExactly(4L, 3L, 1L);
    channel.close();
    assertThat(http.send("GET /metrics", "").body())
        .contains(
            "rabbitmq_global_messages_received_total{protocol=\"amqp091\"} 4.0",
            "rabbitmq_queue_messages_ready 2.0");
  }

  @Test
  void aBusyQueueShowsARate() throws Exception {
    await()
        .until(
            () -> {
              publish("a");
              return (Double) http.queue("work").at("message_stats.publish_details.rate") > 0;
            });
  }

  @Test
  void aSearchReachesMessagesOnDiskAndTakesNone() throws Exception {
    publish(
        IntStream.range(0, 3_000)
            .mapToObj(i -> "#" + i + " ".repeat(2_000))
            .toArray(String[]::new));

    assertThat(bodies("work", "search=%232999&truncate=5")).containsExactly("#2999");
    assertThat(bodies("work", "offset=10&count=2&truncate=3")).containsExactly("#10", "#11");
    assertThat(http.queue("work").number("messages_ready")).isEqualTo(3_000);
    assertThat(channel.basicGet("work", true).getEnvelope().isRedeliver()).isFalse();
  }

  @Test
  void oneDeadLetterGoesBackToItsOwnQueueAloneAndStaysThereAfterARestart() throws Exception {
    kill("a", "b", "c");
    channel.queueDeclare("bystander", true, false, false, null);
    channel.queueBind("bystander", "amq.topic", "#");
    broker.restart();
    String ids =
        "{'ids':['"
            + http.get("/api/queues/%2F/dead/messages").objects("items").get(1).text("id")
            + "']}";

    assertThat(http.ok("POST /api/queues/%2F/dead/replay", ids).number("moved")).isEqualTo(1);
    assertThat(http.ok("POST /api/queues/%2F/dead/replay", ids).number("moved")).isZero();
    broker.restart();

    assertThat(bodies("dead", "")).containsExactly("a", "c");
    assertThat(bodies("bystander", "")).isEmpty();
    GetResponse back = broker.channel().basicGet("work", true);
    assertThat(back.getBody()).asString().isEqualTo("b");
    assertThat(back.getEnvelope().getRoutingKey()).isEqualTo("order.new");
  }

  @Test
  void aFullQueueRefusesAReplayAndNothingIsLost() throws Exception {
    kill("a", "b", "c");
    http.ok(
        "PUT /api/policies/%2F/cap",
        "{'pattern':'work','definition':{'max-length':2,'overflow':'reject-publish'}}");

    assertThat(http.send("POST /api/queues/%2F/dead/replay", "").body()).contains("is full");
    assertThat(bodies("dead", "")).containsExactly("a", "b", "c");
    http.ok("DELETE /api/policies/%2F/cap", "");
    http.ok("POST /api/queues/%2F/dead/replay", "");
    assertThat(bodies("work", "")).containsExactly("a", "b", "c");
    assertThat(http.ok("POST /api/queues/%2F/work/replay", "").number("skipped")).isEqualTo(3);
    assertThat(bodies("work", "")).containsExactly("a", "b", "c");
  }

  @Test
  void delayedMessagesAreShownByDueTimeBeforeAndAfterARestart() throws Exception {
    channel.exchangeDeclare(
        "later", "x-delayed-message", true, false, Map.of("x-delayed-type", "direct"));
    for (int hours : List.of(2, 1)) {
      http.ok(
          "POST /api/exchanges/%2F/later/publish",
          "{'routing_key':'k','payload':'"
              + hours
              + "','payload_encoding':'string','properties':{'headers':{'x-delay':"
              + hours * 3_600_000
              + "}}}");
    }
    for (int run = 0; run < 2; run++) {
      assertThat(http.get("/api/exchanges/%2F/later/delayed").objects("items"))
          .extracting(item -> item.text("payload"))
          .containsExactly("1", "2");
      broker.restart();
    }
  }

  @Test
  void aTraceFollowsTheAlternateExchangeOfAPolicyAndSendsNothing() throws Exception {
    channel.queueBind("dead", "amq.fanout", "");
    http.ok(
        "PUT /api/policies/%2F/ae",
        "{'pattern':'topic','definition':{'alternate-exchange':'amq.fanout'}}");

    assertThat(
            http.ok("POST /api/exchanges/%2F/amq.topic/trace", "{'routing_key':'order.x'}")
                .words("queues"))
        .containsExactly("work");
    assertThat(
            http.ok("POST /api/exchanges/%2F/amq.topic/trace", "{'routing_key':'other'}")
                .words("queues"))
        .containsExactly("dead");
    assertThat(http.get("/api/overview").at("queue_totals.messages")).isEqualTo(0L);
  }

  @Test
  void aPolicyChangesALiveQueueAndOutlastsARestart() throws Exception {
    publish("a", "b", "c");
    http.ok(
        "PUT /api/policies/%2F/cap",
        "{'pattern':'^work$','definition':{'max-length':5,'dead-letter-routing-key':'loses'}}");
    http.ok(
        "PUT /api/operator-policies/%2F/roof",
        "{'pattern':'^work$','definition':{'max-length':2}}");
    await().until(() -> bodies("dead", "").equals(List.of("a")));

    broker.restart();
    channel = broker.channel();
    channel.confirmSelect();
    publish("d");
    await().until(() -> bodies("work", "").equals(List.of("c", "d")));
    http.ok("PUT /api/policies/%2F/cap", "{'pattern':'^work$','definition':{'message-ttl':1}}");
    await().until(() -> bodies("dead", "").equals(List.of("a", "b", "c", "d")));
  }

  @Test
  void anOperatorCommitsABranchThatIsInDoubt() throws Exception {
    try (Connection connection = broker.broker().connector().connect("/")) {
      Session session = connection.openSession();
      Transaction branch = connection.begin();
      session.enlist(branch);
      session.publish(
          new Message(
              Address.of("", "work"),
              MessageProperties.builder().persistent(true).build(),
              "xa".getBytes(UTF_8)),
          false);
      branch.prepare(new BranchId(1, "aa", "bb")).join();
    }
    broker.restart();

    assertThat(http.get("/api/transactions").objects("items").get(0).number("sends")).isEqualTo(1);
    http.ok("POST /api/transactions/1:aa:bb/commit", "");
    assertThat(bodies("work", "")).containsExactly("xa");
    assertThat(http.status("POST /api/transactions/1:aa:bb/rollback")).isEqualTo(404);
  }

  @Test
  void aStreamIsBrowsedAndAPolicyTrimsIt() throws Exception {
    channel.queueDeclare(
        "log",
        true,
        false,
        false,
        Map.of("x-queue-type", "stream", "x-stream-max-segment-size-bytes", 1_000));
    channel.queueBind("log", "amq.topic", "#");
    for (int i = 1; i <= 5; i++) {
      publish("x".repeat(2_000));
      int stored = i;
      await().until(() -> bodies("log", "").size() == stored);
    }
    assertThat(http.queue("log").at("message_stats.publish")).isEqualTo(5L);

    http.ok(
        "PUT /api/policies/%2F/trim",
        "{'pattern':'log','apply-to':'streams','definition':{'max-length-bytes':1}}");
    await().until(() -> http.queue("log").number("messages") < 5);
  }
}
