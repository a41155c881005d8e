package io.leveret.broker.management;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.leveret.broker.cli.Leveret;
import io.leveret.broker.session.Mdb;
import io.leveret.broker.testing.Http;
import io.leveret.broker.testing.TestCluster;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What operators see of a cluster's nodes, and do to them. */
class ClusterNodesTest {
  private static final String CRITICAL = "GET /api/health/checks/node-is-quorum-critical";

  @RegisterExtension final TestCluster cluster = new TestCluster();

  private static final class Bean implements Mdb {
    volatile boolean paused;

    @Override
    public Mdb.Status status() {
      return new Mdb.Status("Orders", "/", "q", paused, null, 0, 4);
    }

    @Override
    public void setPaused(boolean wanted) {
      paused = wanted;
    }
  }

  private Http at(String node, String login) {
    return new Http(() -> cluster.broker(node), login);
  }

  private Http at(String node) {
    return at(node, "guest:guest");
  }

  private String command(int exitCode, String node, String line) {
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text, true);
    String[] words = (line + " --url " + cluster.broker(node).managementUri()).split(" ", -1);
    assertThat(Leveret.commandLine().setOut(out).setErr(out).execute(words))
        .as(text::toString)
        .isEqualTo(exitCode);
    return text.toString();
  }

  private double sum(String metric, String... nodes) throws Exception {
    double sum = 0;
    for (String node : nodes) {
      sum +=
          at(node)
              .send("GET /metrics", "")
              .body()
              .lines()
              .filter(line -> line.startsWith(metric + " "))
              .mapToDouble(line -> Double.parseDouble(line.substring(metric.length())))
              .sum();
    }
    return sum;
  }

  @Test
  void everyNodeShowsAllAndAScrapeOfAllCountsEachMessageOnce() throws Exception {
    cluster.form();
    String leader = cluster.leader();
    Http follower = at(cluster.follower());
    follower.ok("PUT /api/queues/%2F/q", "{'durable':true}");
    command(0, cluster.follower(), "publish q hello");
    Map<String, Bean> beans = Map.of("a", new Bean(), "b", new Bean(), "c", new Bean());
    beans.forEach((node, bean) -> cluster.broker(node).mdbs().add(bean));

    assertThat(follower.get("/api/nodes").objects("items"))
        .allMatch(node -> node.number("disk_free") > 0 && node.flag("running", false))
        .filteredOn(node -> node.text("role").equals("leader"))
        .extracting(node -> node.text("name"))
        .containsExactly(leader);
    assertThat(follower.queue("q").fields())
        .containsEntry("node", leader)
        .containsEntry("leader", leader)
        .containsEntry("members", List.of("a", "b", "c"))
        .containsEntry("online", List.of("a", "b", "c"));
    assertThat(follower.get("/api/overview").list("listeners")).hasSize(6);
    assertThat(follower.status(CRITICAL)).isEqualTo(200);
    assertThat(command(0, "b", "nodes list")).containsPattern(leader + " +\\S+ +leader +true");
    assertThat(command(0, "b", "status")).contains("b is running. The leader is " + leader);
    assertThat(sum("rabbitmq_queue_messages", "a", "b", "c")).isEqualTo(1);
    assertThat(sum("leveret_cluster_is_leader", "a", "b", "c")).isEqualTo(1);
    assertThat(sum("leveret_cluster_members_running", "b")).isEqualTo(3);
    assertThat(sum("leveret_mdbs", "a", "b", "c")).isEqualTo(3);

    follower.ok("POST /api/mdbs/%2F/Orders/pause", "");
    follower.ok("POST /api/mdbs/%2F/Orders/resume?node=c", "");
    assertThat(follower.status("POST /api/mdbs/%2F/Other/pause")).isEqualTo(404);
    assertThat(follower.get("/api/mdbs").objects("items"))
        .extracting(mdb -> tuple(mdb.get("node"), mdb.get("state"), mdb.get("messages_ready")))
        .containsExactly(
            tuple("a", "paused", 1L), tuple("b", "paused", 1L), tuple("c", "running", 1L));
    assertThat(command(0, "a", "list mdbs")).containsPattern("c +/ +Orders +q +running");
  }

  @Test
  void anAdministratorRemovesAStoppedNode() throws Exception {
    cluster.form();
    String gone = cluster.follower();
    cluster.stop(gone);
    String node = cluster.follower();
    at(node).ok("PUT /api/users/monitor", "{'password':'secret','tags':'monitoring'}");
    for (String asked : List.of(node, cluster.leader())) {
      await().until(() -> !at(asked).get("/api/nodes/" + gone).flag("running", true));
    }
    assertThat(at(node).status(CRITICAL)).isEqualTo(503);
    assertThat(command(3, node, "nodes list")).containsPattern(gone + " +\\S+ +follower +false");

    assertThat(at(node, "monitor:secret").status("DELETE /api/nodes/" + gone)).isEqualTo(401);
    assertThat(command(1, node, "nodes remove x")).contains("no node 'x'");
    assertThat(command(1, node, "nodes remove " + cluster.leader())).contains("Stop it first");
    assertThat(command(1, node, "nodes remove " + node)).contains("only 1 of 2 nodes");
    command(0, node, "nodes remove " + gone);

    await().until(() -> at(node).get("/api/nodes/" + gone).text("role").equals("outside"));
    command(0, node, "nodes list");
  }

  @Test
  void aNodeWithNoLeaderShowsItselfAndChangesNothing() throws Exception {
    cluster.form();
    at("c").ok("PUT /api/users/plain", "{'password':'secret','tags':'management'}");
    String token = at("c").ok("POST /api/login", "").text("token");
    cluster.awaitVoters("a", "b", "c");
    Stream.of("c", "b", "a").forEach(cluster::stop);
    cluster.start("c");
    Http stranger = at("c", null);

    assertThat(stranger.status("GET /")).isEqualTo(200);
    assertThat(stranger.status("GET /health/live")).isEqualTo(200);
    assertThat(stranger.status("GET /health/ready")).isEqualTo(503);
    assertThat(stranger.send("GET /health/ready", "").body()).contains("1 of 3 nodes");
    assertThat(cluster.broker("c").isReady()).isFalse();
    for (String route : List.of("GET /api/queues", "PUT /api/vhosts/x", "DELETE /api/nodes/a")) {
      assertThat(at("c").status(route)).as(route).isEqualTo(503);
    }
    assertThat(command(3, "c", "nodes list")).contains("reaches no leader");
    assertThat(at("c").send("GET /metrics", "").body())
        .contains("leveret_cluster_has_leader 0", "rabbitmq_disk_space_available_bytes")
        .doesNotContain("rabbitmq_queue");
    for (String good : List.of(token, at("c").ok("POST /api/login", "").text("token"))) {
      assertThat(
              stranger.send("GET /api/nodes", "", "authorization", "Bearer " + good).statusCode())
          .isEqualTo(200);
    }
    for (Http refused : List.of(stranger, at("c", "guest:wrong"), at("c", "plain:secret"))) {
      assertThat(refused.status("GET /api/nodes")).isEqualTo(401);
    }
  }

  @Test
  void aNodeThatNoLongerLeadsKeepsNothingOfItsEngine() throws Exception {
    cluster.form();
    String leader = cluster.leader();
    at(leader).ok("POST /api/login", "");
    at(cluster.follower()).get("/api/overview");
    WeakReference<?> administration = new WeakReference<>(cluster.broker(leader).administration());

    cluster.stop(cluster.follower());
    cluster.stop(cluster.follower());

    await()
        .atMost(Duration.ofSeconds(60))
        .pollInterval(Duration.ofSeconds(1))
        .until(
            () -> {
              System.gc();
              return administration.get() == null;
            });
  }
}
