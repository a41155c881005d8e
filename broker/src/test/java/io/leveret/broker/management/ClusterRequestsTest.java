package io.leveret.broker.management;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.leveret.broker.management.json.JsonObject;
import io.leveret.broker.testing.Http;
import io.leveret.broker.testing.TestCluster;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Requests through a node that does not lead. */
class ClusterRequestsTest {
  @RegisterExtension final TestCluster cluster = new TestCluster();

  private Http at(String node, String login) {
    return new Http(() -> cluster.broker(node), login);
  }

  private Http at(String node) {
    return at(node, "guest:guest");
  }

  private int withToken(String node, String route, String token) throws Exception {
    return at(node, null).send(route, "", "authorization", "Bearer " + token).statusCode();
  }

  private static String message(String payload) {
    return "{'routing_key':'q','properties':{},'payload':'%s','payload_encoding':'string'}"
        .formatted(payload);
  }

  @Test
  void aFollowerServesTheApiWithTheLeadersGuards() throws Exception {
    cluster.form();
    String node = cluster.follower();
    Http admin = at(node);
    admin.ok("PUT /api/queues/%2F/q", "{'durable':true}");
    admin.ok("PUT /api/users/anna", "{'password':'secret','tags':'management'}");

    assertThat(admin.ok("POST /api/exchanges/%2F/amq.default/trace", message("")).list("queues"))
        .isEqualTo(List.of("q"));
    assertThat(admin.get("/api/overview").fields())
        .containsEntry("node", node)
        .containsEntry("leader", cluster.leader());
    assertThat(admin.status("HEAD /api/queues")).isEqualTo(200);
    assertThat(admin.status("GET /api/queues/%2F/none")).isEqualTo(404);
    assertThat(admin.status("POST /api/nodes")).isEqualTo(405);
    assertThat(admin.send("PUT /api/queues/%2F/r", "{").statusCode()).isEqualTo(400);
    assertThat(at(node, "anna:secret").get("/api/whoami").get("node")).isEqualTo(node);
    for (String route : List.of("GET /api/users", "GET /api/nodes", "GET /metrics")) {
      assertThat(at(node, "anna:secret").status(route)).as(route).isEqualTo(401);
      assertThat(at(node, "guest:wrong").status(route)).as(route).isEqualTo(401);
      assertThat(at(node, null).send(route, "").headers().map()).containsKey("www-authenticate");
      assertThat(admin.send(route, "", "x-forwarded-for", "192.0.2.1").body())
          .contains("localhost");
      assertThat(admin.send(route, "", "sec-fetch-site", "cross-site").statusCode()).isEqualTo(403);
    }

    String large = IntStream.range(0, 400_000).mapToObj(i -> i + ",").collect(Collectors.joining());
    admin.ok("POST /api/exchanges/%2F/amq.default/publish", message(large));
    String take = "{'count':1,'encoding':'auto','ackmode':'%s'}";
    for (String mode : List.of("ack_requeue_true", "ack_requeue_false")) {
      JsonObject got = admin.ok("POST /api/queues/%2F/q/get", take.formatted(mode));
      assertThat(got.objects("items").get(0).text("payload").equals(large)).as(mode).isTrue();
    }
    assertThat(admin.queue("q").number("messages")).isZero();

    Connection client = cluster.connect(node);
    JsonObject listed = at(cluster.leader()).get("/api/connections").objects("items").get(0);
    assertThat(listed.get("node")).isEqualTo(node);
    admin.ok("DELETE /api/connections/username/guest", "");
    await().until(() -> !client.isOpen());
  }

  @Test
  void messagesStayInTheirQueueIfTheClientLeavesBeforeTheAnswer() throws Exception {
    cluster.form();
    String node = cluster.follower();
    Channel channel = cluster.channel(node);
    channel.queueDeclare("q", true, false, false, null);
    channel.confirmSelect();
    channel.basicPublish("", "q", null, "x".repeat(12 << 20).getBytes(UTF_8));
    channel.waitForConfirmsOrDie();
    String body = "{\"count\":1,\"encoding\":\"auto\",\"ackmode\":\"ack_requeue_false\"}";

    try (Socket socket = new Socket()) {
      socket.setReceiveBufferSize(4096);
      int port = URI.create(cluster.broker(node).managementUri()).getPort();
      socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
      String head =
          "POST /api/queues/%2F/q/get HTTP/1.1\r\nHost: localhost\r\nAuthorization: Basic Z3Vlc3Q6Z3Vlc3Q=\r\nContent-Length: ";
      socket.getOutputStream().write((head + body.length() + "\r\n\r\n" + body).getBytes(UTF_8));
      assertThat(new String(socket.getInputStream().readNBytes(12), UTF_8)).endsWith("200");
      assertThat(at(node).queue("q").number("messages_unacknowledged")).isOne();
    }

    await().until(() -> at(node).queue("q").number("messages_ready") == 1);
  }

  @Test
  void aFailoverRepeatsNoPublishAndEndsNoLogin() throws Exception {
    cluster.formWithMortalLeader();
    Http admin = at("b");
    admin.ok("PUT /api/queues/%2F/q", "{'durable':true}");
    admin.ok("PUT /api/users/anna", "{'password':'secret','tags':'management'}");
    String changed = at("b", "anna:secret").ok("POST /api/login", "").text("token");
    admin.ok("PUT /api/users/anna", "{'password':'other','tags':'management'}");
    String kept = admin.ok("POST /api/login", "").text("token");
    String revoked = admin.ok("POST /api/login", "").text("token");
    assertThat(withToken("c", "DELETE /api/login", revoked)).isEqualTo(204);

    List<String> confirmed = new ArrayList<>();
    CompletableFuture<Void> killed = new CompletableFuture<>();
    for (int i = 0, after = 0; after < 5; i++) {
      if (i == 5) {
        killed = CompletableFuture.runAsync(() -> cluster.kill("a"));
      }
      boolean late = killed.isDone();
      HttpResponse<String> answer =
          admin.send("POST /api/exchanges/%2F/amq.default/publish", message("m" + i));
      if (answer.statusCode() == 200) {
        confirmed.add("m" + i);
        after += late ? 1 : 0;
      } else {
        assertThat(answer.statusCode()).isEqualTo(503);
        assertThat(answer.body()).containsPattern("was not carried out|may have been carried out");
      }
    }

    assertThat(admin.get("/api/queues/%2F/q/messages?count=1000").objects("items"))
        .extracting(item -> item.text("payload"))
        .containsAll(confirmed)
        .doesNotHaveDuplicates();
    for (String route : List.of("GET /api/queues", "GET /api/whoami")) {
      assertThat(withToken("c", route, kept)).isEqualTo(200);
      assertThat(withToken("c", route, revoked)).isEqualTo(401);
      assertThat(withToken("c", route, changed)).isEqualTo(401);
    }
  }

  @Test
  void aStartingNodeLoadsItsDefinitionsFileThroughTheLeader(@TempDir Path folder) throws Exception {
    cluster.form();
    String node = cluster.follower();
    Path file = folder.resolve("definitions.json");
    Files.writeString(file, "{\"queues\":[{\"vhost\":\"/\",\"name\":\"new\",\"durable\":true}]}");

    cluster.stop(node);
    cluster.with("definitions.file", file.toString()).start(node);

    await().until(cluster.broker(node)::isReady);
    assertThat(at(cluster.leader()).queue("new").get("type")).isEqualTo("quorum");
  }
}
