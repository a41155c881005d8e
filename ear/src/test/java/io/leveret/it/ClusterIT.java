package io.leveret.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.leveret.it.relay.AdminServlet;
import io.leveret.it.relay.Load;
import io.leveret.it.relay.RelayBean;
import io.leveret.it.relay.SubscriberBean;
import io.leveret.it.server.Clients;
import io.leveret.it.server.Instance;
import io.leveret.it.server.Server;
import io.leveret.it.xa.BookingBean;
import io.leveret.it.xa.Database;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.awaitility.core.ConditionFactory;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.EmptyAsset;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * Three servers with the same MDBs. Each order goes to a queue's MDB, to a durable subscriber, and
 * to one that commits in two phases with PostgreSQL.
 */
@EnabledIfSystemProperty(named = "it.cluster.port", matches = "\\d+")
class ClusterIT {
  private static final Pattern LEADS =
      Pattern.compile("(?m)^(.)\\| .*This node leads the cluster, in term (\\d+)");

  private final ConditionFactory soon = await().atMost(Duration.ofMinutes(2)).ignoreExceptions();
  private final List<Server> scripts = new ArrayList<>();
  private final Map<String, Instance> nodes = new TreeMap<>();
  private final List<Load> loads = new ArrayList<>();
  private Path folder;

  @AfterEach
  void stop() throws InterruptedException {
    endLoad();
    scripts.forEach(Server::close);
  }

  /** It is one test, since most of its time is the servers' start. */
  @Test
  void everyOrderIsHandledOnceAsTheLeaderIsKilledAndTheRarIsRedeployed() throws Exception {
    Database.reset();
    folder = Server.folder("cluster");
    start("a b c");
    soon.untilAsserted(this::bindQueues);

    loseTheLeader();
    redeployOnLeadersAndFollowers();
    startWithoutAMajority();

    endLoad();
    assertEachOrderOnceIn("out");
    assertEachOrderOnceIn("noted");
    soon.until(() -> Database.inDoubt().isEmpty() && count("to-book") == 0);
    // An order that was not confirmed may still be waiting for its retry.
    soon.untilAsserted(
        () ->
            assertThat(assertEachOrderOnceIn("booked").stream().sorted())
                .isEqualTo(Database.booked().stream().sorted().toList()));
    for (Instance node : nodes.values()) {
      node.assertNothingPiledUp();
    }
    assertThat(logs().lines()).noneMatch(line -> line.matches(".*(SLF4J|io\\.microraft).*"));
    assertThat(logs().lines()).noneMatch(line -> line.matches(".*find class io\\.netty.*"));
  }

  private void loseTheLeader() throws Exception {
    beginLoad();
    awaitProgress();
    String leader = leader();
    ProcessHandle.of(nodes.remove(leader).pid).orElseThrow().destroyForcibly();
    awaitProgress();
    endLoad();
    assertEachOrderOnceIn("out");
    assertEachOrderOnceIn("noted");
    System.out.printf(
        "Killed the leader %s, which left %d branches in doubt%n",
        leader, Database.inDoubt().size());

    // Its recovery must leave alone what the others are committing meanwhile.
    beginLoad();
    start(leader);
    awaitProgress();
  }

  /** Payara keeps a node's first class loader, so a leak shows once it has had a role twice. */
  private void redeployOnLeadersAndFollowers() throws Exception {
    List<String> leaders = new ArrayList<>();
    while (new HashSet<>(leaders).size() == leaders.size()) {
      leaders.add(leader());
      redeploy(leader());
    }
    String follower =
        nodes.keySet().stream().filter(name -> !name.equals(leader())).findFirst().orElseThrow();
    redeploy(follower);
    redeploy(follower);
    System.out.printf("Redeployed on the leaders %s, and twice on %s%n", leaders, follower);
  }

  private void startWithoutAMajority() throws Exception {
    for (Instance node : nodes.values()) {
      node.undeploy();
    }
    for (Instance node : nodes.values()) {
      node.deploy();
    }
    awaitProgress();
    soon.until(() -> ask(channel -> channel.consumerCount("in")) >= 3);
  }

  private void redeploy(String node) throws Exception {
    nodes.get(node).undeploy();
    nodes.get(node).deploy();
    awaitProgress();
  }

  private void start(String names) throws Exception {
    int port = Integer.getInteger("it.cluster.port");
    Server script =
        new Server(
            folder,
            Instance.COMMANDS + Database.commands(),
            Instance.JAVA_OPTIONS + " -XX:+UseSerialGC",
            Map.of(
                "SERVER_NODES", names,
                "SERVER_CLUSTER_PORT", "" + port,
                "SERVER_HTTP_PORT", "" + (port + 1),
                "SERVER_ADMIN_PORT", "" + (port + 2),
                "LEVERET_AMQP_PORT", "" + (port + 3)),
            ShrinkWrap.create(WebArchive.class, "relay.war")
                .addClasses(RelayBean.class, SubscriberBean.class, BookingBean.class)
                .addAsWebInfResource(EmptyAsset.INSTANCE, "beans.xml"),
            ShrinkWrap.create(WebArchive.class, "admin.war").addClass(AdminServlet.class));
    scripts.add(script);
    for (String name : names.split(" ", -1)) {
      nodes.put(name, script.instance(name));
    }
  }

  private void bindQueues() throws Exception {
    for (String queue : List.of("in", "to-book")) {
      ask(channel -> channel.queueBind(queue, "amq.topic", "orders"));
    }
    long consumers = ask(channel -> channel.consumerCount("in"));
    assertThat(consumers).isEqualTo(3);
  }

  private void beginLoad() {
    for (Instance node : nodes.values()) {
      loads.add(new Load(node.amqpPort, "amq.topic", "orders", loads.size() * 10_000_000, 400));
    }
  }

  private void endLoad() throws InterruptedException {
    for (Load load : loads) {
      load.close();
    }
  }

  private Set<String> confirmed() {
    return loads.stream().flatMap(load -> load.confirmed.stream()).collect(Collectors.toSet());
  }

  private void awaitProgress() {
    int orders = confirmed().size();
    long booked = soon.until(() -> count("booked"), any -> true);
    soon.until(() -> confirmed().size() > orders + 100 && count("booked") > booked + 100);
  }

  /** It leaves the messages in the queue. */
  private List<String> assertEachOrderOnceIn(String queue) throws Exception {
    Set<String> confirmed = confirmed();
    Queue<String> handled = new ConcurrentLinkedQueue<>();
    ask(
        channel -> {
          channel.basicConsume(
              queue, (tag, order) -> handled.add(new String(order.getBody(), UTF_8)), tag -> {});
          soon.alias(queue).until(() -> new HashSet<>(handled).containsAll(confirmed));
          return soon.until(() -> channel.messageCount(queue), ready -> ready == 0);
        });
    assertThat(new HashSet<>(handled).size()).as(queue).isEqualTo(handled.size());
    System.out.printf("%s has each of %d confirmed orders once%n", queue, confirmed.size());
    return List.copyOf(handled);
  }

  private String leader() {
    return LEADS
        .matcher(logs())
        .results()
        .max(Comparator.comparingInt(line -> Integer.parseInt(line.group(2))))
        .orElseThrow()
        .group(1);
  }

  private String logs() {
    return scripts.stream().map(Server::log).collect(Collectors.joining());
  }

  private long count(String queue) throws Exception {
    return ask(channel -> channel.messageCount(queue));
  }

  private <T> T ask(Question<T> question) throws Exception {
    try (Connection connection = Clients.connect(nodes.values().iterator().next().amqpPort, "/")) {
      return question.putTo(connection.createChannel());
    }
  }

  private interface Question<T> {
    T putTo(Channel channel) throws Exception;
  }
}
