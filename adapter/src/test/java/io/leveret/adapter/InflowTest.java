package io.leveret.adapter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.leveret.jms.destination.LeveretQueue;
import io.leveret.jms.destination.LeveretTopic;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.resource.spi.InvalidPropertyException;
import jakarta.resource.spi.work.Work;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class InflowTest {
  private final BlockingQueue<String> seen = new LinkedBlockingQueue<>();
  private Container server;

  @BeforeEach
  void start(@TempDir Path data) throws Exception {
    server = new Container(data);
    server.start();
  }

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  void sessionsGrowToTheLimitAndNoFurther() throws Exception {
    Semaphore finish = new Semaphore(0);
    server.deploy(
        message -> {
          note(message);
          finish.acquire();
        },
        "destination=q",
        "maxSession=3");
    send("1", "2", "3", "4");

    await().during(Duration.ofMillis(200)).until(() -> seen.size() == 3);
    finish.release(4);
    await().until(() -> server.commits.get() == 4);
  }

  @Test
  void aServerThatAsksForItsThreadsGetsAllButOneAndTheMdbGoesOn() throws Exception {
    CountDownLatch together = new CountDownLatch(3);
    server.deploy(
        message -> {
          together.countDown();
          together.await();
        },
        "destination=q",
        "maxSessions=3");
    send("1", "2", "3");
    await().until(() -> server.commits.get() == 3);

    server.running.forEach(Work::release);

    await().until(() -> server.running.size() == 1);
    send("4");
    await().until(() -> server.commits.get() == 4);
  }

  @Test
  void withoutATransactionADeliveryThatTheContainerFailsAtItsEndComesAgain() throws Exception {
    server.transacted = false;
    server.lateFailures.set(1);
    server.deploy(this::note, "destination=q", "initialRedeliveryDelay=0");
    send("a");

    assertThat(List.of(seen.take(), seen.take())).containsExactly("a#1", "a#2");
  }

  @Test
  void anEmptyBeanPoolCostsTheMessageNoAttempt() throws Exception {
    server.refusals.set(1);
    server.deploy(this::note, "destination=q", "maxAttempts=1");
    send("a");

    assertThat(seen.take()).isEqualTo("a#1");
    assertThat(server.refusals).hasValue(0);
  }

  @Test
  void aMessageThatTheContainerTurnsAwayComesAgainEvenIfTheContainerCommits() throws Exception {
    server.turnedAway.set(1);
    server.deploy(this::note, "destination=q", "initialRedeliveryDelay=0");
    send("a");

    assertThat(seen.take()).isEqualTo("a#2");
  }

  @Test
  void aMessageThatWaitsForItsRetryHoldsUpNoOther() throws Exception {
    server.deploy(
        this::failOnPoison, "destination=q", "maxSessions=1", "initialRedeliveryDelay=3600000");
    send("poison", "a");

    assertThat(List.of(seen.take(), seen.take())).containsExactly("poison#1", "a#1");
  }

  @Test
  void aFailedBatchIsRetriedOneByOneAndOnlyThePoisonIsParked() throws Exception {
    send("a", "b", "poison", "c", "d");
    server.deploy(
        this::failOnPoison,
        "destination=q",
        "maxSessions=1",
        "batchSize=10",
        "maximumRedeliveries=1",
        "initialRedeliveryDelay=0");

    assertThat(server.jms().createConsumer(new LeveretQueue("DLQ")).receiveBody(String.class))
        .isEqualTo("poison");
    await().until(() -> server.commits.get() == 3);
    assertThat(seen)
        .containsExactly("a#1", "b#1", "poison#1", "a#2", "b#2", "poison#2", "c#1", "d#1");
  }

  @Test
  void anMdbPausesAfterARunOfFailuresAndThenResumes() throws Exception {
    send("poison 1", "poison 2", "a");
    List<Long> times = new CopyOnWriteArrayList<>();
    server.deploy(
        message -> {
          times.add(System.nanoTime());
          failOnPoison(message);
        },
        "destination=q",
        "maxSessions=1",
        "maxAttempts=1",
        "pauseAfterFailures=2",
        "pauseDuration=500");

    await().until(() -> seen.contains("a#1"));
    assertThat(Duration.ofNanos(times.get(2) - times.get(1)))
        .isGreaterThanOrEqualTo(Duration.ofMillis(500));
  }

  @Test
  void anMdbThatGetsNoThreadIsShownAsHeldUp(@TempDir Path data) throws Exception {
    String api = restartWithApi(data);
    server.freeThread = new CompletableFuture<>();
    server.deploy(this::note, "destination=q");
    send("a");

    await().until(() -> call("GET", api + "mdbs").body().contains("Delivery fails"));

    server.freeThread.complete(null);
    assertThat(seen.take()).isEqualTo("a#1");
    await().until(() -> !call("GET", api + "mdbs").body().contains("Delivery fails"));
  }

  @Test
  void anMdbWhoseConnectionAnOperatorClosesConnectsAgain(@TempDir Path data) throws Exception {
    String api = restartWithApi(data);
    server.deploy(this::note, "destination=q", "maxSessions=1");

    closeTheConsumersConnection(api);

    send("a");
    assertThat(seen.take()).isEqualTo("a#1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"first", "next"})
  void anMdbOnAStreamGoesOnWhereItWasAfterLosingItsConnection(String offset, @TempDir Path data)
      throws Exception {
    String api = restartWithApi(data);
    server.deploy(this::failOnPoison, "destination=/queues/q?offset=" + offset, "maxAttempts=1");
    closeTheConsumersConnection(api);
    send("poison", "a");
    assertThat(List.of(seen.take(), seen.take())).containsExactly("poison#1", "a#1");
    await().until(() -> call("GET", api + "mdbs").body().contains("\"busy_sessions\":0"));

    closeTheConsumersConnection(api);

    send("b");
    assertThat(seen.take()).isEqualTo("b#1");
  }

  private String restartWithApi(Path data) throws Exception {
    int port;
    server.close();
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    server = new Container(data);
    server.adapter.setManagementPort(Integer.toString(port));
    server.start();
    return "http://127.0.0.1:" + port + "/api/";
  }

  private static void closeTheConsumersConnection(String api) throws Exception {
    String name =
        call("GET", api + "consumers")
            .body()
            .replaceFirst(".*\"connection_name\":\"(.*?)\".*", "$1");
    assertThat(call("DELETE", api + "connections/" + name).statusCode()).isEqualTo(204);
    await().until(() -> call("GET", api + "connections/" + name).statusCode() == 404);
  }

  @Test
  void undeployingAStuckMdbRequeuesItsMessageWhileOthersGoOn() throws Exception {
    Runnable undeploy =
        server.deploy(
            message -> {
              note(message);
              new CountDownLatch(1).await();
            },
            "destination=q",
            "initialRedeliveryDelay=0");
    server.deploy(this::note, "destination=other");
    send("a");
    assertThat(seen.take()).isEqualTo("a#1");

    CompletableFuture<Void> undeploying = CompletableFuture.runAsync(undeploy);
    server.jms().createProducer().send(new LeveretQueue("other"), "b");
    assertThat(seen.take()).isEqualTo("b#1");
    undeploying.get();
    undeploy.run();
    assertThat(server.jms().createConsumer(new LeveretQueue("q")).receiveBody(String.class))
        .isEqualTo("a");
  }

  @Test
  void aDurableSubscriberNeedsNoClientIdAndMissesNothingWhileUndeployed() throws Exception {
    String[] properties = {
      "destination=news",
      "destinationType=javax.jms.Topic",
      "subscriptionDurability=Durable",
      "acknowledgeMode=AUTO_ACKNOWLEDGE"
    };
    server.deploy(this::note, properties).run();
    server.jms().createProducer().send(new LeveretTopic("news"), "a");
    server.deploy(this::note, properties);

    assertThat(seen.take()).isEqualTo("a#1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "maxSession=0",
        "endpointPoolMaxSize=many",
        "destinationType=Stream",
        "acknowledgeMode=Client",
        "subscriptionDurability=yes",
        "messageSelector=a =",
        "backOffMultiplier=0.5",
        "useJNDI=maybe",
        "destinationLookup=jms/missing",
        "connectionFactoryLookup=jms/missing"
      })
  void aWrongPropertyFailsTheDeploymentAndIsNamed(String property) {
    assertThatThrownBy(() -> server.deploy(this::note, "destination=q", property))
        .isInstanceOf(InvalidPropertyException.class)
        .hasMessageContaining(property.replaceFirst("=", " is '"));
  }

  private void send(String... texts) {
    try (JMSContext jms = server.jms()) {
      Stream.of(texts).forEach(text -> jms.createProducer().send(new LeveretQueue("q"), text));
    }
  }

  private void note(Message message) throws JMSException {
    seen.add(message.getBody(String.class) + "#" + message.getIntProperty("JMSXDeliveryCount"));
  }

  private void failOnPoison(Message message) throws JMSException {
    note(message);
    if (message.getBody(String.class).startsWith("poison")) {
      throw new JMSException("poison");
    }
  }

  private static HttpResponse<String> call(String method, String uri) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(uri))
            .method(method, HttpRequest.BodyPublishers.noBody())
            .header("authorization", "Basic Z3Vlc3Q6Z3Vlc3Q=")
            .build();
    return HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
  }
}
