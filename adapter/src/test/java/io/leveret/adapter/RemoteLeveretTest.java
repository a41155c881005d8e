package io.leveret.adapter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.leveret.broker.Broker;
import io.leveret.jms.LeveretConnectionFactory;
import io.leveret.jms.destination.LeveretQueue;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.resource.spi.ManagedConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The adapter as the client of a Leveret that comes and goes. */
@Timeout(60)
class RemoteLeveretTest {
  private static final String PAYARA = "com.sun.aas.instanceRoot";
  private static final Duration TWO_RETRIES = Duration.ofMillis(2_200);

  private final Queue queue = new LeveretQueue("q");
  private final BlockingQueue<String> seen = new LinkedBlockingQueue<>();
  private final Warnings log = new Warnings("io.leveret.adapter");
  private final List<String> warnings = log.lines;
  @TempDir Path folder;
  private volatile Broker broker;
  private int port;
  private Container server;

  @BeforeEach
  void start() {
    startBroker();
    server = new Container(folder.resolve("client"));
    server.adapter.setRemoteAddress("amqp://app:s3cret@127.0.0.1:" + port);
  }

  @AfterEach
  void stop() {
    server.close();
    broker.close();
    log.close();
    System.clearProperty(PAYARA);
  }

  @Test
  void anMdbHasSelectorsRetriesAndDeadLettersAndTheAdapterLeavesNothingBehind() throws Exception {
    server.start();
    server.deploy(
        message -> {
          note(message);
          throw new IllegalStateException("no stock");
        },
        "destination=q",
        "messageSelector=wanted",
        "maxAttempts=2",
        "initialRedeliveryDelay=0");
    JMSContext jms = server.jms();
    jms.createProducer().send(queue, "other").setProperty("wanted", true).send(queue, "a");

    Message dead = jms.createConsumer(new LeveretQueue("DLQ")).receive();
    assertThat(dead.getStringProperty("x-exception")).contains("no stock");
    assertThat(seen).containsExactly("a#1", "a#2");
    server.adapter.stop();
    assertThat(folder.resolve("client")).doesNotExist();
    await()
        .until(
            () ->
                Thread.getAllStackTraces().keySet().stream()
                    .noneMatch(thread -> thread.getName().startsWith("leveret-jms")));
  }

  @Test
  void eachOutageIsOneLogLineAndMdbsResumeEvenIfItBeganBeforeTheirDeployment() throws Exception {
    broker.close();
    server.start();
    server.deploy(this::note, "destination=q");
    server.deploy(this::note, "destination=other");
    for (int outage = 1; outage <= 2; outage++) {
      int lines = outage;
      await().during(TWO_RETRIES).until(() -> warnings.size() == lines);
      assertThatThrownBy(() -> server.jms().createProducer().send(queue, "refused"))
          .hasMessageContaining("cannot connect to amqp://127.0.0.1:" + port);
      startBroker();
      send("after " + outage);

      assertThat(seen.take()).isEqualTo("after " + outage + "#1");
      await().until(() -> server.commits.get() == lines);
      broker.close();
    }
    assertThat(warnings).allMatch(line -> line.contains(":" + port + " is out of reach"));
    assertThat(warnings).noneMatch(line -> line.contains("s3cret"));
  }

  @Test
  void aRefusedLoginIsOneLogLineWithoutThePasswordAndMdbsResume() throws Exception {
    server.adapter.setRemoteAddress("amqp://app:n3wer@127.0.0.1:" + port);
    server.start();
    server.deploy(this::note, "destination=q");

    await().during(TWO_RETRIES).until(() -> warnings.size() == 1);
    assertThat(warnings.get(0)).contains("refuses the login").doesNotContain("n3wer");
    broker.close();
    startBroker("changed", "n3wer");
    send("a");
    assertThat(seen.take()).isEqualTo("a#1");
  }

  @Test
  void aMalformedAddressStopsTheStartAndIsNotQuoted() {
    server.adapter.setRemoteAddress("amqp://app:s3/cret@127.0.0.1");

    assertThatThrownBy(server::start)
        .hasMessageContainingAll("LEVERET_REMOTE_ADDRESS", "%2F")
        .hasMessageNotContaining("cret");
  }

  @Test
  void twoAdaptersWithOneAddressEachKeepTheirOwnLogin() throws Exception {
    try (Container second = new Container(folder.resolve("second"))) {
      for (Container each : List.of(server, second)) {
        each.adapter.setRemoteAddress("amqp://127.0.0.1:" + port);
        each.adapter.setRemoteUser(each.equals(server) ? "app" : "stranger");
        each.adapter.setRemotePassword("s3cret");
        each.start();
      }

      server.jms().createProducer().send(queue, "a");
      assertThatThrownBy(() -> second.jms().createProducer().send(queue, "b"))
          .hasMessageContaining("ACCESS_REFUSED");
    }
  }

  /** Waiting for the answer to each goodbye would outlast the test's time limit. */
  @Test
  void aStopDoesNotWaitForABrokerThatReadsNothing() throws Exception {
    try (Relay relay = new Relay(port)) {
      server.adapter.setRemoteAddress("amqp://app:s3cret@127.0.0.1:" + relay.port());
      server.start();
      List<ManagedConnection> pool = new ArrayList<>();
      while (pool.size() < 10) {
        pool.add(server.managedFactory().createManagedConnection(null, null));
      }
      relay.deaf = true;

      server.adapter.stop();

      assertThat(server.managedFactory().getInvalidConnections(Set.copyOf(pool))).hasSize(10);
      assertThat(warnings).isEmpty();
    }
  }

  @Test
  void theAddressGivesTheDefaultVhost() throws Exception {
    server.adapter.setRemoteAddress("amqp://app:s3cret@127.0.0.1:" + port + "/shop");
    server.start();

    assertThatThrownBy(() -> server.jms().createProducer().send(queue, "a"))
        .hasMessageContaining("shop");
  }

  @Test
  void aCommitOutlastsARestartBetweenItsPhases() throws Exception {
    server.betweenPhases =
        () -> {
          broker.close();
          startBroker();
        };
    server.start();
    server.deploy(this::note, "destination=q");
    send("a");

    await().until(() -> server.commits.get() == 1);
    assertThat(inDoubt()).isEmpty();
    assertThat(receive()).isNull();
    assertThat(seen).containsExactly("a#1");
  }

  @Test
  void aCommitThatGaveUpWaitingIsFinishedAndStaysListedUntilTheServerHearsOfIt() throws Exception {
    server.start();
    XAResource resource = server.prepareASend(queue).getXAResource();
    broker.close();
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> resource.commit(new Container.TestXid(7), false))
        .hasFieldOrPropertyWithValue("errorCode", XAException.XAER_RMFAIL);
    assertThat(Thread.interrupted()).isTrue();
    startBroker();

    await().until(() -> "in doubt".equals(receive()));
    server.adapter.getXAResources(null)[0].commit(inDoubt()[0], false);
    assertThat(inDoubt()).isEmpty();
  }

  @Test
  void aCommitThatTheBrokerMissedOutlastsARedeploy() throws Exception {
    server.start();
    XAResource resource = server.prepareASend(queue).getXAResource();
    broker.close();
    server.adapter.stop();
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> resource.commit(new Container.TestXid(7), false))
        .hasFieldOrPropertyWithValue("errorCode", XAException.XAER_RMFAIL);
    assertThat(Thread.interrupted()).isTrue();
    server.start();
    startBroker();

    await().until(() -> "in doubt".equals(receive()));
    await()
        .untilAsserted(
            () -> assertThat(folder.resolve("client/owed-decisions")).isEmptyDirectory());
  }

  @Test
  void aRollbackThatTheBrokerMissedReachesItLaterAndItsConnectionIsEvicted() throws Exception {
    server.start();
    ManagedConnection pooled = server.prepareASend(queue);
    broker.close();
    pooled.getXAResource().rollback(new Container.TestXid(7));
    startBroker();

    await().until(() -> inDoubt().length == 0);
    assertThat(receive()).isNull();
    assertThat(server.managedFactory().getInvalidConnections(Set.of(pooled))).hasSize(1);
  }

  @Test
  void onPayaraAStartWaitsForTheBrokerOnlyIfBranchesMayBeInDoubt() throws Exception {
    System.setProperty(PAYARA, folder.toString());
    server.start();
    server.prepareASend(queue);
    server.adapter.stop();
    broker.close();
    FutureTask<Void> start =
        new FutureTask<>(
            () -> {
              server.start();
              return null;
            });
    new Thread(start).start();
    await().until(() -> warnings.stream().anyMatch(line -> line.contains("The start waits")));
    assertThat(start).isNotDone();
    startBroker();
    start.get();
    server.adapter.getXAResources(null)[0].commit(inDoubt()[0], false);
    assertThat(receive()).isEqualTo("in doubt");

    server.adapter.stop();
    broker.close();
    server.start();
    try (var files = Files.list(folder.resolve("client"))) {
      assertThat(files).isEmpty();
    }
  }

  private Xid[] inDoubt() throws Exception {
    return server.adapter.getXAResources(null)[0].recover(XAResource.TMSTARTRSCAN);
  }

  private void startBroker() {
    startBroker("broker", "s3cret");
  }

  private void startBroker(String data, String password) {
    broker =
        Broker.start(
            Map.of(
                "data.dir",
                folder.resolve(data).toString(),
                "amqp.port",
                Integer.toString(port),
                "management.port",
                "0",
                "default.user",
                "app",
                "default.password",
                password));
    port = URI.create(broker.amqpUri()).getPort();
  }

  private void send(String text) {
    try (JMSContext jms = new LeveretConnectionFactory(broker.connector()).createContext()) {
      jms.createProducer().send(queue, text);
    }
  }

  private String receive() {
    try (JMSContext jms = server.jms()) {
      return jms.createConsumer(queue).receiveBodyNoWait(String.class);
    }
  }

  private void note(Message message) throws JMSException {
    seen.add(message.getBody(String.class) + "#" + message.getIntProperty("JMSXDeliveryCount"));
  }
}
