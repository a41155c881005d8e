package io.leveret.adapter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.leveret.broker.Broker;
import io.leveret.jms.destination.LeveretQueue;
import io.leveret.jms.destination.LeveretTopic;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import jakarta.resource.spi.ManagedConnection;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The adapter on the RabbitMQ at {@code rabbitmq.port}, or else on a Leveret that passes for one.
 */
@Timeout(60)
class RemoteRabbitMqTest {
  private final String name = "q" + UUID.randomUUID();
  private final Queue queue = new LeveretQueue(name);
  private final List<String> seen = new CopyOnWriteArrayList<>();
  private Broker broker;
  private Container server;
  private JMSContext jms;

  @BeforeEach
  void start(@TempDir Path data) throws Exception {
    broker =
        Broker.start(Map.of("data.dir", data.toString(), "amqp.port", "0", "management.port", "0"));
    String standIn = URI.create(broker.amqpUri()).getPort() + "?extensions=false";
    server = new Container(data);
    server.adapter.setRemoteAddress(
        "amqp://127.0.0.1:" + System.getProperty("rabbitmq.port", standIn));
    server.start();
    jms = server.jms();
  }

  @AfterEach
  void stop() {
    server.close();
    broker.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCommitAcksAndARollbackNacksAfterItsDelayWhileOthersGoOn(boolean twoPhases)
      throws Exception {
    server.betweenPhases = twoPhases ? () -> {} : null;
    jms.createProducer().send(queue, "fails once").send(queue, "next");
    Runnable undeploy =
        server.deploy(
            message -> {
              seen.add(message.getBody(String.class));
              if (seen.size() == 1) {
                throw new IllegalStateException("not yet");
              }
            },
            "destination=" + name,
            "maxSessions=1");

    await().until(() -> server.commits.get() == 2);
    undeploy.run();
    assertThat(seen).containsExactly("fails once", "next", "fails once");
    assertThat(jms.createConsumer(queue).receive(200)).isNull();
    assertThat(server.adapter.getXAResources(null)[0].recover(XAResource.TMSTARTRSCAN)).isEmpty();
  }

  @Test
  void aSessionFetchesAheadAsManyAsItsPrefetchSays() throws Exception {
    List.of("1", "2", "3", "4").forEach(text -> jms.createProducer().send(queue, text));
    CountDownLatch finish = new CountDownLatch(1);
    server.deploy(
        message -> {
          seen.add(message.getBody(String.class));
          finish.await();
        },
        "destination=" + name,
        "maxSessions=1",
        "prefetch=3");
    await().until(() -> !seen.isEmpty());

    String firstLeft = jms.createConsumer(queue).receiveBody(String.class);
    finish.countDown();
    assertThat(firstLeft).isEqualTo("4");
  }

  @Test
  void theSessionsOfAnMdbShareATopicsMessages() throws Exception {
    CountDownLatch together = new CountDownLatch(3);
    server.deploy(
        message -> {
          seen.add(message.getBody(String.class));
          together.countDown();
          together.await();
        },
        "destination=" + name,
        "destinationType=Topic");
    List.of("1", "2", "3").forEach(text -> jms.createProducer().send(new LeveretTopic(name), text));

    await().until(() -> server.commits.get() == 3);
    assertThat(seen).containsExactlyInAnyOrder("1", "2", "3");
  }

  @ParameterizedTest
  @CsvSource({
    "messageSelector=a > 1, Selectors",
    "subscriptionDurability=Durable, Durable",
    "maxAttempts=3, delivery-limit",
    "DLQMaxResent=3, delivery-limit"
  })
  void whatOnlyLeveretCanDoFailsTheDeployment(String property, String named) {
    assertThatThrownBy(
            () -> server.deploy(message -> {}, "destination=t", "destinationType=Topic", property))
        .hasMessageContainingAll("only standard AMQP", named);
  }

  @Test
  void aTwoPhaseCommitThatOnlySendsIsRolledBackSinceACrashWouldLoseIt() throws Exception {
    ManagedConnection pooled = server.managedFactory().createManagedConnection(null, null);
    XAResource resource = pooled.getXAResource();
    Xid xid = new Container.TestXid(1);
    resource.start(xid, XAResource.TMNOFLAGS);
    server.over(pooled).createProducer().send(queue, "undone");
    resource.end(xid, XAResource.TMSUCCESS);

    assertThatThrownBy(() -> resource.prepare(xid))
        .hasMessageContaining("LocalTransaction")
        .hasFieldOrPropertyWithValue("errorCode", XAException.XA_RBROLLBACK);
    pooled.cleanup();
    pooled.getLocalTransaction().begin();
    server.over(pooled).createProducer().send(queue, "done");
    pooled.getLocalTransaction().commit();
    assertThat(jms.createConsumer(queue).receiveBody(String.class)).isEqualTo("done");
  }
}
