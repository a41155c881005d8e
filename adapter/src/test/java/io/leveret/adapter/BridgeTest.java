package io.leveret.adapter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.leveret.broker.Broker;
import io.leveret.jms.LeveretConnectionFactory;
import io.leveret.jms.destination.LeveretQueue;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.TextMessage;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The other provider is a second broker, behind a JNDI context that can make it fail. */
@Timeout(60)
class BridgeTest {
  private static final String IN = "b.from = jndi:far\nb.to = near\n";
  private static final String OUT = "b.from = near\nb.to = queue:far\n";
  private static final Queue NEAR = new LeveretQueue("near");
  private static final Queue FAR = new LeveretQueue("far");

  private Path folder;
  private Container server;
  private Broker far;
  private ConnectionFactory theirs;
  private int port;

  @BeforeEach
  void start(@TempDir Path temporary) throws Exception {
    folder = temporary;
    far =
        Broker.start(Map.of("data.dir", folder + "/far", "amqp.port", "0", "management.port", "0"));
    theirs = new LeveretConnectionFactory(far.connector());
    FlakyProvider.reset(theirs);
    server = new Container(folder.resolve("near"));
    server.start();
  }

  @AfterEach
  void stop() {
    server.close();
    far.close();
  }

  @ParameterizedTest
  @CsvSource({
    "true, before prepare", "true, after prepare", "true, before commit", "true, after commit",
    "false, before prepare", "false, after prepare", "false, before commit", "false, after commit"
  })
  void aCrashAtAnyStepLosesDoublesAndReordersNothing(boolean inbound, String step)
      throws Exception {
    send(inbound ? theirs : ours(), inbound ? FAR : NEAR, 30);
    FlakyProvider.dieAt = step;
    String bridge = (inbound ? IN : OUT) + "b.batch = 10";
    restart(bridge);
    awaitState("\"state\":\"retrying\"");

    server.adapter.stop();
    FlakyProvider.reset(theirs);
    restart(bridge);

    assertThat(receive(inbound ? ours() : theirs, inbound ? NEAR : FAR, 30)).isEqualTo(numbers(30));
    awaitState("\"state\":\"running\"", "\"xa\":true");
    restart("");
    assertThat(get("transactions")).isEqualTo("[]");
    assertThat(receive(ours(), NEAR, 0)).isEmpty();
    assertThat(receive(theirs, FAR, 0)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"true", "false"})
  void withoutXaAFailedCommitLosesNothing(boolean inbound) throws Exception {
    send(inbound ? theirs : ours(), inbound ? FAR : NEAR, 5);
    FlakyProvider.dieAt = "before commit";
    restart((inbound ? IN : OUT) + "b.xa = false");
    awaitState("\"state\":\"retrying\"", "\"xa\":false");
    FlakyProvider.reset(theirs);

    awaitState("\"forwarded\":5");
    assertThat(receive(inbound ? ours() : theirs, inbound ? NEAR : FAR, 5)).containsAll(numbers(5));
  }

  @ParameterizedTest
  @CsvSource({
    "jndi:near, near, /queues/near",
    "near, queue:near, /queues/near",
    "topic:a.b, /exchanges/amq.topic/a.b, /exchanges/amq.topic/a.b",
    "/exchanges/amq.topic/a.#, topic:a, /exchanges/amq.topic/a.#",
    "/queues/near?key=*.b, topic:a.b, /queues/near"
  })
  void aBridgeThatLeveretsOwnPoolWouldLeadIntoItselfIsRefused(String from, String to, String loop)
      throws Exception {
    FlakyProvider.reset(ours());
    restart("b.from = " + from + "\nb.to = " + to);

    awaitState("own, so it would carry " + loop + " into itself");
  }

  @ParameterizedTest
  @CsvSource({"near, queue:far", "/exchanges/amq.topic/a.*, topic:a.b.c"})
  void leveretsOwnPoolMayLeadElsewhere(String from, String to) throws Exception {
    FlakyProvider.reset(ours());
    restart("b.from = " + from + "\nb.to = " + to);

    assertThat(awaitState("\"xa\":true")).doesNotContain("into itself");
  }

  @Test
  void aRefusedLoginShowsItsReasonAndAnExchangesMessagesWait() throws Exception {
    String bridge = "b.from = /exchanges/amq.topic/a.#\nb.to = jndi:far\nb.user = guest\n";
    restart(bridge + "b.password = wrong-secret");
    assertThat(awaitState("retrying", "ACCESS_REFUSED")).doesNotContain("wrong-secret");
    send(ours(), new LeveretQueue("/exchanges/amq.topic/a.b"), 3);

    restart(bridge + "b.password = guest");
    assertThat(receive(theirs, FAR, 3)).isEqualTo(numbers(3));
  }

  @Test
  void headersAndPropertiesCrossAndRepliesFindTheBridgeBack() throws Exception {
    restart(IN + "back.from = answers\nback.to = jndi:replies\n" + FlakyProvider.lines("back"));
    try (JMSContext client = theirs.createContext();
        JMSContext service = ours().createContext()) {
      TextMessage request = client.createTextMessage("né");
      request.setJMSReplyTo(client.createQueue("replies"));
      request.setJMSCorrelationID("c-1");
      request.setJMSType("order");
      request.setShortProperty("size", (short) 7);
      request.setStringProperty("JMSXGroupID", "g");
      client.createProducer().setPriority(8).setTimeToLive(600_000).send(FAR, request);

      Message got = service.createConsumer(NEAR).receive();
      assertThat(got.getBody(String.class)).isEqualTo("né");
      assertThat(got.getJMSCorrelationID()).isEqualTo("c-1");
      assertThat(got.getJMSType()).isEqualTo("order");
      assertThat(got.getJMSPriority()).isEqualTo(8);
      assertThat(got.getJMSDeliveryMode()).isEqualTo(DeliveryMode.PERSISTENT);
      assertThat(got.getJMSExpiration() - request.getJMSExpiration()).isBetween(0L, 60_000L);
      assertThat(got.getObjectProperty("size")).isEqualTo((short) 7);
      assertThat(got.getStringProperty("JMSXGroupID")).isEqualTo("g");
      assertThat(got.getStringProperty("OriginalMessageID")).isEqualTo(request.getJMSMessageID());
      assertThat(got.getJMSReplyTo()).isEqualTo(new LeveretQueue("answers"));

      service
          .createProducer()
          .setJMSReplyTo(new LeveretQueue("other"))
          .send(got.getJMSReplyTo(), Map.of("a", 1));
      Message reply = client.createConsumer(client.createQueue("replies")).receive();
      assertThat(reply.getBody(Object.class)).isEqualTo(Map.of("a", 1));
      assertThat(reply.getJMSReplyTo()).isEqualTo(new LeveretQueue("other"));
    }
  }

  @Test
  void aMessageThatCannotCrossIsNamedAndThoseBeforeItGo() throws Exception {
    send(ours(), NEAR, 2);
    try (JMSContext jms = ours().createContext()) {
      Message refused = jms.createObjectMessage(URI.create("not:allowed"));
      jms.createProducer().send(NEAR, refused);
      restart(OUT);

      assertThat(receive(theirs, FAR, 2)).isEqualTo(numbers(2));
      awaitState("retrying", refused.getJMSMessageID(), "java.net.URI");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "b.form = x | 'b.form' is not BRIDGE.KEY",
        "b.to = | b.to is missing",
        "b.to = topic:x | exactly one of b.from and b.to",
        "b.batch = 0 | b.batch must be from 1 to 10000",
        "b.to = \"near\" | takes no quotes",
        "b.to = near # ours | a comment needs a line of its own",
        "b.from = jndi:other | b.from is given twice",
        "B.to = near | differs from another only in case",
        "b.password = x | b.password needs b.user",
        "b.to = /queues/x?no=1 | is not a destination"
      })
  void aFaultInTheFileStopsTheStartAndIsNamed(String line, String words) {
    String others = line.startsWith("b.to") ? "b.from = jndi:far\n" : IN;
    assertThatThrownBy(() -> restart(others + line)).hasMessageContaining(words);
  }

  private void restart(String bridges) throws Exception {
    server.adapter.stop();
    String text = bridges.isEmpty() ? "" : FlakyProvider.lines("b") + bridges;
    Path file =
        Files.writeString(
            folder.resolve("bridges"),
            "\uFEFF" + text.replace(" ", "\u00A0").replace("\n", " \r\n"));
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    server.adapter.setManagementPort(Integer.toString(port));
    server.adapter.setBridgesFile(file.toString());
    server.start();
  }

  private ConnectionFactory ours() {
    return Container.unpooled(server.managedFactory());
  }

  private String awaitState(String... words) throws Exception {
    while (true) {
      String state = get("bridges");
      if (List.of(words).stream().allMatch(state::contains)) {
        return state;
      }
      Thread.sleep(20);
    }
  }

  private String get(String resource) throws Exception {
    URLConnection http =
        URI.create("http://127.0.0.1:" + port + "/api/" + resource).toURL().openConnection();
    http.setRequestProperty(
        "Authorization",
        "Basic " + Base64.getEncoder().encodeToString("guest:guest".getBytes(UTF_8)));
    try (InputStream in = http.getInputStream()) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  private static void send(ConnectionFactory factory, Queue queue, int count) {
    try (JMSContext jms = factory.createContext()) {
      numbers(count).forEach(text -> jms.createProducer().send(queue, text));
    }
  }

  /** Waits for that many, and then takes whatever else is there. */
  private static List<String> receive(ConnectionFactory factory, Queue queue, int count) {
    try (JMSContext jms = factory.createContext()) {
      JMSConsumer consumer = jms.createConsumer(queue);
      List<String> got = new ArrayList<>();
      while (true) {
        String text =
            got.size() < count
                ? consumer.receiveBody(String.class)
                : consumer.receiveBodyNoWait(String.class);
        if (text == null) {
          return got;
        }
        got.add(text);
      }
    }
  }

  private static List<String> numbers(int count) {
    return IntStream.range(0, count).mapToObj(Integer::toString).toList();
  }
}
