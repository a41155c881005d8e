package io.leveret.adapter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.leveret.broker.Broker;
import io.leveret.broker.cluster.ClusterNode;
import io.leveret.broker.cluster.MemberView;
import io.leveret.jms.LeveretConnectionFactory;
import io.leveret.jms.destination.LeveretQueue;
import io.leveret.jms.destination.LeveretTopic;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ManagedConnection;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Three adapters as one cluster. Node a founds it, and so leads at first. */
@Timeout(60)
class ClusterTest {
  private static final String PAYARA = "com.sun.aas.instanceRoot";
  private static final Queue QUEUE = new LeveretQueue("q");

  /** Below the ports that the system hands out, so that no connection takes one meanwhile. */
  private static final AtomicInteger NEXT_PORT =
      new AtomicInteger(26_000 + (int) (ProcessHandle.current().pid() % 60) * 100);

  private final ConditionFactory soon = await().atMost(Duration.ofSeconds(45)).ignoreExceptions();
  private final BlockingQueue<String> seen = new LinkedBlockingQueue<>();
  private final Warnings log = new Warnings("io.leveret");
  @TempDir Path folder;
  private Container a;
  private Container b;
  private Container c;

  @BeforeEach
  void configure() throws Exception {
    String nodes = "a=%s,b=%s,c=%s".formatted(freeAddress(), freeAddress(), freeAddress());
    a = node("a", nodes);
    b = node("b", nodes);
    c = node("c", nodes);
  }

  private static String freeAddress() {
    while (true) {
      int port = NEXT_PORT.incrementAndGet();
      try (ServerSocket free = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return "127.0.0.1:" + free.getLocalPort();
      } catch (IOException taken) {
        assertThat(port).isLessThan(32_768);
      }
    }
  }

  @AfterEach
  void stop() {
    // Without a majority, an undeployment would wait for one.
    List.of(c, b, a).forEach(Container::undeployAll);
    List.of(c, b, a).forEach(Container::close);
    log.close();
    System.clearProperty(PAYARA);
  }

  @Test
  void aLoneNodeDeploysAndComesAliveWithTheClusterAndAgainAfterACutOff() throws Exception {
    a.start();
    a.deploy(this::note, "destination=q");
    assertThatThrownBy(() -> send(a, "refused")).hasMessageContaining("not reached a majority");
    startAll();
    send(c, "first");
    assertThat(seen.take()).isEqualTo("first");
    soon.until(() -> a.commits.get() == 1);
    ManagedConnection pooled = a.prepareASend(QUEUE);

    c.adapter.stop();
    b.adapter.stop();
    log.lines.clear();
    FutureTask<?> commit =
        inBackground(() -> commit(pooled.getXAResource(), new Container.TestXid(7)));
    soon.until(() -> !a.managedFactory().getInvalidConnections(Set.of(pooled)).isEmpty());
    assertThatThrownBy(() -> send(a, "refused")).hasMessageContaining("cut off");
    a.deploy(this::note, "destination=q");
    b.start();

    commit.get();
    assertThat(seen.take()).isEqualTo("in doubt");
    send(a, "second");
    assertThat(seen.take()).isEqualTo("second");
    assertThat(log.lines).filteredOn(line -> line.contains("cut off")).hasSize(1);
    assertThat(log.lines).noneMatch(line -> line.contains("MDB"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFailoverInsideADeliveryRollsItBackAndItComesAgain(boolean twoPhases) throws Exception {
    startAll();
    CountDownLatch failedOver = new CountDownLatch(1);
    b.betweenPhases = twoPhases ? () -> {} : null;
    b.deploy(
        message -> {
          seen.add("redelivered " + message.getJMSRedelivered());
          failedOver.await();
        },
        "destination=q",
        "maxSessions=1",
        "maxAttempts=1");
    send(c, "order");
    assertThat(seen.take()).isEqualTo("redelivered false");

    a.adapter.stop();
    failedOver.countDown();

    assertThat(seen.take()).isEqualTo("redelivered true");
    soon.until(() -> b.commits.get() == 1);
    assertThat(scan(b)).isEmpty();
  }

  @Test
  void aFailoverBetweenThePhasesLeavesTheCommitToTheNextLeader() throws Exception {
    startAll();
    b.betweenPhases = a.adapter::stop;
    Runnable undeploy = b.deploy(this::note, "destination=q");
    send(c, "order");

    soon.until(() -> b.commits.get() == 1);
    undeploy.run();
    assertThat(seen).containsExactly("order");
    assertThat(scan(b)).isEmpty();
    assertThat(c.jms().createConsumer(QUEUE).receiveNoWait()).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"subscriptionDurability=Durable", "shareSubscriptions=true"})
  void theSameMdbOnEveryNodeSharesOneSubscription(String kind) throws Exception {
    startAll();
    String[] properties = {
      "destination=news", "destinationType=Topic", "clientId=shop", "maxSessions=1", kind
    };
    CountDownLatch allDeployed = new CountDownLatch(1);
    Container.Bean bean =
        message -> {
          allDeployed.await();
          note(message);
        };
    a.deploy(bean, properties);
    publish(0, 20);
    b.deploy(bean, properties);
    c.deploy(bean, properties);
    allDeployed.countDown();
    soon.until(() -> a.commits.get() + b.commits.get() + c.commits.get() == 20);

    a.adapter.stop();
    publish(20, 40);

    soon.until(() -> a.commits.get() + b.commits.get() + c.commits.get() == 40);
    assertThat(seen).containsExactlyInAnyOrderElementsOf(numbers(0, 40));
  }

  @Test
  void onPayaraANodeThatMayHaveBranchesInDoubtWaitsForItsCluster() throws Exception {
    System.setProperty(PAYARA, folder.toString());
    startAll();
    a.prepareASend(QUEUE);
    assertThat(scan(b)).isEmpty();
    List.of(c, b, a).forEach(node -> node.adapter.stop());
    Path marker = folder.resolve("a/remote-branches-in-doubt");
    assertThat(marker).exists();
    Map<String, String> settings = b.adapter.given();

    FutureTask<?> start =
        inBackground(
            () -> {
              a.start();
              return null;
            });
    soon.until(() -> log.lines.stream().anyMatch(line -> line.contains("The start waits")));
    // Adapters in one JVM start one at a time.
    try (Broker second = Broker.start(settings)) {
      start.get();
      assertThat(scan(a)).hasSize(1);
      commit(a.adapter.getXAResources(null)[0], scan(a)[0]);
      try (JMSContext jms = new LeveretConnectionFactory(second.connector()).createContext()) {
        assertThat(jms.createConsumer(QUEUE).receiveBody(String.class)).isEqualTo("in doubt");
      }
    }
  }

  @Test
  void aBridgeOnEveryNodeCarriesEachMessageOnceThroughAFailover() throws Exception {
    Path bridges =
        Files.writeString(
            folder.resolve("bridges"),
            FlakyProvider.lines("b") + "b.from = q\nb.to = queue:far\nb.batch = 5");
    List.of(a, b, c).forEach(node -> node.adapter.setBridgesFile(bridges.toString()));
    try (Broker far =
            Broker.start(
                Map.of("data.dir", folder + "/far", "amqp.port", "0", "management.port", "0"));
        JMSContext there = new LeveretConnectionFactory(far.connector()).createContext()) {
      FlakyProvider.reset(new LeveretConnectionFactory(far.connector()));
      startAll();
      for (String number : numbers(0, 200)) {
        send(c, number);
        if (number.equals("100")) {
          a.adapter.stop();
        }
      }

      JMSConsumer arrivals = there.createConsumer(new LeveretQueue("far"));
      List<String> carried = new ArrayList<>();
      while (carried.size() < 200) {
        carried.add(arrivals.receiveBody(String.class));
      }
      try (Broker unused = Broker.start(a.adapter.given())) {
        List.of(c, b).forEach(node -> node.adapter.stop());
      }
      assertThat(arrivals.receiveNoWait()).isNull();
      assertThat(carried).containsExactlyInAnyOrderElementsOf(numbers(0, 200));
    }
  }

  private Container node(String name, String nodes) {
    Container node = new Container(folder.resolve(name));
    node.adapter.setNodeName(name);
    node.adapter.setClusterNodes(nodes);
    node.adapter.setClusterSecret("sixteen characters");
    return node;
  }

  /** Adapters in one JVM start one at a time, so plain brokers spare them the wait for the last. */
  private void startAll() throws ResourceException {
    try (Broker third = Broker.start(c.adapter.given())) {
      ClusterNode cluster = third.cluster().orElseThrow();
      try (Broker unused = Broker.start(b.adapter.given())) {
        a.start();
        soon.until(() -> cluster.members().stream().allMatch(MemberView::votes));
      }
      b.start();
    }
    c.start();
  }

  private void note(Message message) throws JMSException {
    seen.add(message.getBody(String.class));
  }

  private void publish(int from, int to) {
    try (JMSContext jms = c.jms()) {
      numbers(from, to).forEach(text -> jms.createProducer().send(new LeveretTopic("news"), text));
    }
  }

  private static void send(Container node, String text) {
    try (JMSContext jms = node.jms()) {
      jms.createProducer().send(QUEUE, text);
    }
  }

  private static Xid[] scan(Container node) throws Exception {
    return node.adapter.getXAResources(null)[0].recover(XAResource.TMSTARTRSCAN);
  }

  private static Xid commit(XAResource resource, Xid xid) throws Exception {
    resource.commit(xid, false);
    return xid;
  }

  private static FutureTask<?> inBackground(Callable<?> work) {
    FutureTask<?> task = new FutureTask<>(work);
    new Thread(task).start();
    return task;
  }

  private static List<String> numbers(int from, int to) {
    return IntStream.range(from, to).mapToObj(Integer::toString).toList();
  }
}
