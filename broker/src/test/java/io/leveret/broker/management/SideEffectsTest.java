package io.leveret.broker.management;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import io.leveret.broker.access.Rule;
import io.leveret.broker.management.json.JsonObject;
import io.leveret.broker.testing.Http;
import io.leveret.broker.testing.TestBroker;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.logging.Logger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a request must leave alone. */
class SideEffectsTest {
  @RegisterExtension final TestBroker broker = new TestBroker();
  private final Http http = new Http(broker);
  private Channel channel;

  @BeforeEach
  void declare() throws Exception {
    channel = broker.channel();
    channel.confirmSelect();
    channel.queueDeclare("q", true, false, false, null);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ack_requeue_false", "reject_requeue_false"})
  void aGetWhoseClientLeavesTakesNothing(String mode) throws Exception {
    // Its answer is more than the sockets' buffers hold.
    channel.basicPublish("", "q", null, new byte[12 << 20]);
    channel.waitForConfirmsOrDie();
    String body = "{'count':1,'encoding':'base64','ackmode':'" + mode + "'}";
    try (Socket socket = new Socket()) {
      socket.setReceiveBufferSize(4096);
      socket.connect(
          new InetSocketAddress(
              "localhost", URI.create(broker.broker().managementUri()).getPort()));
      String request =
          String.join(
              "\r\n",
              "POST /api/queues/%2F/q/get HTTP/1.1",
              "Host: localhost",
              "Authorization: Basic Z3Vlc3Q6Z3Vlc3Q=",
              "Content-Length: " + body.length(),
              "",
              body.replace('\'', '"'));
      socket.getOutputStream().write(request.getBytes(UTF_8));
      assertThat(socket.getInputStream().readNBytes(12)).asString().endsWith("200");
    }
    await().until(() -> channel.messageCount("q") == 1);

    assertThat(http.ok("POST /api/queues/%2F/q/get", body).objects("items")).hasSize(1);
    assertThat(http.queue("q").number("messages")).isZero();
  }

  @Test
  void propertiesThatNoConsumerCouldReceiveAreRefused() throws Exception {
    String publish = "POST /api/exchanges/%2F/amq.default/publish";
    String body =
        "{'routing_key':'q','payload':'','payload_encoding':'string','properties':{'headers':{'h':'X'}}}";
    HttpResponse<String> refused = http.send(publish, body.replace("X", "x".repeat(128 << 10)));
    assertThat(refused.statusCode()).isEqualTo(400);
    assertThat(refused.body()).contains("amqp.max.frame");

    http.ok(publish, body.replace("X", "x".repeat(119 << 10)));
    assertThat(channel.basicGet("q", true).getMessageCount()).isZero();
  }

  @Test
  void clientsDeclareWhileASlowPatternIsMatched() throws Exception {
    channel.queueDeclare("a".repeat(200), true, false, false, null);
    CompletableFuture<Object> declared = new CompletableFuture<>();
    // A rule that gives up logs it, on the thread that is matching.
    Logger log = Logger.getLogger(Rule.class.getName());
    log.setFilter(
        record -> {
          try {
            channel
                .asyncCompletableRpc(new AMQP.Queue.Declare.Builder().queue("new").build())
                .get(10, TimeUnit.SECONDS);
            declared.complete("new");
          } catch (Exception e) {
            declared.completeExceptionally(e);
          }
          return false;
        });
    try {
      http.ok(
          "PUT /api/policies/%2F/slow",
          "{'pattern':'^new|.*.*.*.*.*.*#','definition':{'max-length':1}}");
    } finally {
      log.setFilter(null);
    }

    assertThat(declared).isCompletedWithValue("new");
    assertThat(http.queue("new").text("policy")).isEqualTo("slow");
  }

  @Test
  void aVhostKeepsWhatAChangeDoesNotMention() throws Exception {
    http.ok("PUT /api/vhosts/shop", "{'description':'old','tags':'live'}");
    http.ok("PUT /api/vhosts/shop", "{'description':'new'}");
    assertThat(http.get("/api/vhosts/shop").words("tags")).containsExactly("live");

    http.ok("PUT /api/vhosts/shop", "{'tags':''}");
    JsonObject shop = http.get("/api/vhosts/shop");
    assertThat(shop.text("description")).isEqualTo("new");
    assertThat(shop.words("tags")).isEmpty();
  }

  @Test
  void aTokenCannotRenewItself() throws Exception {
    String bearer = "Bearer " + http.ok("POST /api/login", "").text("token");

    assertThat(
            new Http(broker, null)
                .send("POST /api/login", "", "authorization", bearer)
                .statusCode())
        .isEqualTo(401);
  }
}
