package io.leveret.broker.shovel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.MessageProperties;
import io.leveret.broker.testing.Http;
import io.leveret.broker.testing.TestBroker;
import io.leveret.broker.testing.TestCluster;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

@Timeout(120)
class ClusterShovelTest {
  private static final int BEFORE = 1_500;
  private static final int COUNT = BEFORE + 100;
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @RegisterExtension final TestBroker far = new TestBroker();
  @RegisterExtension final TestCluster cluster = new TestCluster();

  @Test
  void shovelsGoOnBothWaysAfterTheLeaderIsKilledAndLoseNothing() throws Exception {
    cluster.formWithMortalLeader();
    Channel inside = cluster.channel("b");
    Channel outside = far.channel();
    fill(inside, "out", 0, BEFORE);
    fill(outside, "in", 0, BEFORE);
    Set<String> left = collect(outside, "out");
    Set<String> came = collect(inside, "in");
    String there = "amqp://127.0.0.1:" + far.port();
    define("b", "tap", "amqp://", there, "'src-exchange':'amq.fanout'");
    until(() -> tapQueues() == 1);
    define("b", "out", "amqp://", there, "'src-queue':'out'");
    define("b", "in", there, "amqp://", "'src-queue':'in'");
    until(() -> !left.isEmpty() && !came.isEmpty());

    cluster.kill("a");
    fill(inside, "out", BEFORE, COUNT);
    fill(outside, "in", BEFORE, COUNT);

    until(() -> left.size() == COUNT && came.size() == COUNT);
    until(() -> new Http(far).queue("in").number("messages") == 0);
    // The dead leader's exclusive queue would fill up for ever.
    until(
        () -> call("b", "GET", "shovels/vhost/%2F/tap", "").body().contains("\"state\":\"running"));
    until(() -> tapQueues() == 1);
  }

  @Test
  void aLeaderHandsOverAShovelWhoseFarSideNeverAnswers() throws Exception {
    cluster.form();
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      silent.setSoTimeout(60_000);
      String leader = cluster.leader();
      String there = "amqp://127.0.0.1:" + silent.getLocalPort() + "?connection_timeout=0";
      define(leader, "s", "amqp://", there, "'src-queue':'a'");
      try (Socket first = silent.accept()) {
        cluster.stop(leader);

        first.setSoTimeout(30_000);
        assertThat(first.getInputStream().readAllBytes()).startsWith("AMQP".getBytes(UTF_8));
        silent.accept().close();
      }
    }
  }

  private int tapQueues() throws Exception {
    return call("b", "GET", "queues?columns=name", "").body().split("amq\\.gen-", -1).length - 1;
  }

  private void define(String node, String name, String from, String to, String source)
      throws Exception {
    String body =
        "{'value':{'src-uri':'%s','dest-uri':'%s',%s,'dest-queue':'%s','src-prefetch-count':8,'reconnect-delay':1}}"
            .formatted(from, to, source, name);
    assertThat(call(node, "PUT", "parameters/shovel/%2F/" + name, body).statusCode())
        .isEqualTo(201);
  }

  private HttpResponse<String> call(String node, String method, String path, String body)
      throws Exception {
    return CLIENT.send(
        HttpRequest.newBuilder(URI.create(cluster.broker(node).managementUri() + "/api/" + path))
            .header(
                "authorization",
                "Basic " + Base64.getEncoder().encodeToString("guest:guest".getBytes(UTF_8)))
            .method(method, HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  private static void fill(Channel channel, String queue, int from, int to) throws Exception {
    channel.queueDeclare(queue, true, false, false, null);
    channel.confirmSelect();
    for (int i = from; i < to; i++) {
      channel.basicPublish(
          "", queue, MessageProperties.PERSISTENT_BASIC, Integer.toString(i).getBytes(UTF_8));
    }
    channel.waitForConfirmsOrDie();
  }

  private static Set<String> collect(Channel channel, String queue) throws Exception {
    Set<String> seen = ConcurrentHashMap.newKeySet();
    channel.queueDeclare(queue, true, false, false, null);
    channel.basicConsume(
        queue, false, (tag, got) -> seen.add(new String(got.getBody(), UTF_8)), tag -> {});
    return seen;
  }

  private static void until(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      Thread.sleep(10);
    }
  }
}
