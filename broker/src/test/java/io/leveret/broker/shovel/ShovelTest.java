package io.leveret.broker.shovel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.MessageProperties;
import io.leveret.broker.management.json.JsonObject;
import io.leveret.broker.testing.Http;
import io.leveret.broker.testing.TestBroker;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class ShovelTest {
  private static final String PARAMETER = "/api/parameters/shovel/%2F/s";

  @RegisterExtension final TestBroker near = new TestBroker();
  @RegisterExtension final TestBroker far = new TestBroker();
  private final Http http = new Http(near);

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void messagesCrossInOrderAndTheShovelOutlastsRestartsOfBothSides(boolean outwards)
      throws Exception {
    TestBroker from = outwards ? near : far;
    TestBroker to = outwards ? far : near;
    far.with("amqp.port", Integer.toString(far.port()));
    fill(from, "a", 2_500);
    define(between(from, to) + "'reconnect-delay':1");
    until(() -> depth(from, "a") == 0);
    assertThat(drain(to, "b")).isEqualTo(numbers(2_500));

    far.stop();
    awaitReason(outwards ? "at its destination" : "at its source");
    near.restart();
    far.start();
    fill(from, "a", 10);
    until(() -> depth(from, "a") == 0);
    assertThat(drain(to, "b")).isEqualTo(numbers(10));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void whatAFullQueueRefusesIsHeldWithoutUsingUpItsAttempts(boolean outwards) throws Exception {
    TestBroker from = outwards ? near : far;
    TestBroker to = outwards ? far : near;
    from.channel()
        .queueDeclare(
            "a", true, false, false, Map.of("x-queue-type", "quorum", "x-delivery-limit", 0));
    fill(from, "a", 5);
    define(
        between(from, to)
            + "'reconnect-delay':1,'dest-queue-args':{'x-max-length':3,'x-overflow':'reject-publish'}");
    awaitReason("refused");
    assertThat(depth(from, "a")).isEqualTo(2);

    List<String> got = drain(to, "b");
    until(() -> depth(from, "a") == 0);
    got.addAll(drain(to, "b"));
    assertThat(got).isEqualTo(numbers(5));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aDeletedDestinationQueueIsDeclaredAgainAndSwallowsNothing(boolean outwards)
      throws Exception {
    TestBroker from = outwards ? near : far;
    TestBroker to = outwards ? far : near;
    define(between(from, to) + "'reconnect-delay':1");
    until(() -> status().text("state").equals("running"));
    to.channel().queueDelete("b");
    fill(from, "a", 5);

    until(() -> depth(from, "a") == 0);
    assertThat(drain(to, "b")).isEqualTo(numbers(5));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aMessageThatIsRefusedForGoodRepeatsThoseBeforeItAtMostOnce(boolean outwards)
      throws Exception {
    TestBroker from = outwards ? near : far;
    TestBroker to = outwards ? far : near;
    to.channel().queueDeclare("b", true, false, false, null);
    Channel channel = from.channel();
    channel.queueDeclare("a", true, false, false, null);
    channel.queueBind("a", "amq.fanout", "");
    channel.confirmSelect();
    for (int i = 0; i <= 20; i++) {
      channel.basicPublish("amq.fanout", i < 20 ? "b" : "missing", null, new byte[0]);
    }
    channel.waitForConfirmsOrDie();
    define(between(from, to).replace("'dest-queue':'b',", "'dest-exchange':''"));

    awaitReason("missing");
    assertThat(depth(to, "b")).isBetween(20L, 40L);
    until(() -> depth(from, "a") == 1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFarSideThatNeverAnswersKeepsNeitherADeletedShovelNorAStoppedOne(boolean deleted)
      throws Exception {
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      define(
          "'src-uri':'amqp://','src-queue':'a','dest-uri':'amqp://127.0.0.1:%d?connection_timeout=0'"
              .formatted(silent.getLocalPort()));
      try (Socket held = silent.accept()) {
        if (deleted) {
          http.ok("DELETE " + PARAMETER, "");
          until(() -> shovelThreads().isEmpty());
        } else {
          near.restart();
        }
        held.setSoTimeout(30_000);
        assertThat(held.getInputStream().readAllBytes()).startsWith("AMQP".getBytes(UTF_8));
      }
    }
  }

  @Test
  void aStopDuringAnAlarmAtTheDestinationLeavesNoThreadAndLosesNothing() throws Exception {
    far.with("amqp.port", Integer.toString(far.port())).with("disk.free.limit", "1000000GB");
    far.restart();
    fill(near, "a", 50);
    define(between(near, far) + "'reconnect-delay':1");
    until(() -> status().text("blocked_status").equals("blocked"));

    near.stop();
    assertThat(shovelThreads()).isEmpty();
    far.with("disk.free.limit", "1MB").restart();
    near.start();
    until(() -> depth(near, "a") == 0);
    assertThat(drain(far, "b")).containsAll(numbers(50));
  }

  @Test
  void aRefusedLoginIsLoggedOnceAndItsPasswordIsShownNowhere() throws Exception {
    Logger log = Logger.getLogger("io.leveret.broker.transfer.Worker");
    List<String> lines = new CopyOnWriteArrayList<>();
    log.setFilter(record -> lines.add(record.getMessage()));
    try {
      fill(near, "a", 1);
      define(between(near, far).replace(":guest@", ":s3cret@") + "'reconnect-delay':1");
      awaitReason("ACCESS_REFUSED");
      Thread.sleep(1_500);

      assertThat(status().text("dest_uri")).isEqualTo(far.broker().amqpUri());
      assertThat(lines).singleElement().asString().contains("'s'", "ACCESS_REFUSED");
      assertThat(lines + " " + status()).doesNotContain("s3cret");
      assertThat(depth(near, "a")).isEqualTo(1);
    } finally {
      log.setFilter(null);
    }
  }

  @Test
  void itDeletesItselfAfterTheQueuesLengthOrANumber() throws Exception {
    fill(far, "a", 30);
    define(between(far, near) + "'src-delete-after':7");
    until(() -> http.status("GET " + PARAMETER) == 404);
    assertThat(drain(near, "b")).isEqualTo(numbers(7));

    define(between(far, near) + "'delete-after':'queue-length'");
    until(() -> http.status("GET " + PARAMETER) == 404);
    assertThat(drain(near, "b")).isEqualTo(numbers(30).subList(7, 30));
    assertThat(depth(far, "a")).isZero();
    assertThat(http.get("/api/shovels").list("items")).isEmpty();
  }

  @Test
  void anExchangesMessagesKeepTheirKeysAndGetTheHeadersAskedFor() throws Exception {
    Channel here = near.channel();
    here.queueDeclare("b", true, false, false, null);
    here.queueBind("b", "amq.topic", "k.1");
    define(
        "'src-uri':['amqp://nobody:x@','%s'],'src-exchange':'amq.topic','src-exchange-key':'k.*',"
                .formatted(uri(far))
            + "'dest-uri':'amqp://','dest-add-forward-headers':true,'publish-properties':{'app_id':'z'}");
    until(() -> status().text("state").equals("running"));
    AMQP.BasicProperties sent =
        new AMQP.BasicProperties.Builder().replyTo("r").headers(Map.of("h", 1)).build();
    far.channel().basicPublish("amq.topic", "k.1", sent, new byte[0]);

    until(() -> depth(near, "b") == 1);
    AMQP.BasicProperties got = here.basicGet("b", true).getProps();
    assertThat(List.of(got.getReplyTo(), got.getAppId())).containsExactly("r", "z");
    assertThat(got.getHeaders()).containsEntry("h", 1);
    assertThat(got.getHeaders().get("x-shovelled").toString())
        .contains("shovel-name=s", "src-exchange=amq.topic")
        .doesNotContain("guest");
  }

  @Test
  void largeMessagesCrossWithinTheBuffer() throws Exception {
    Channel channel = far.channel();
    channel.queueDeclare("a", true, false, false, null);
    channel.confirmSelect();
    for (int i = 0; i < 12; i++) {
      channel.basicPublish("", "a", null, new byte[3 << 20]);
    }
    channel.waitForConfirmsOrDie();
    define(between(far, near) + "'delete-after':'queue-length'");

    until(() -> http.status("GET " + PARAMETER) == 404);
    assertThat(depth(near, "b")).isEqualTo(12);
  }

  @Test
  void definitionsCarryShovelsAndNameThoseThatCannotRun() throws Exception {
    define(between(near, near) + "'src-queue-args':[]");
    String file = http.get("/api/definitions").toString();
    assertThat(new Http(far).send("POST /api/definitions", file).statusCode()).isEqualTo(204);
    fill(far, "a", 3);
    until(() -> depth(far, "a") == 0);
    assertThat(drain(far, "b")).isEqualTo(numbers(3));

    String other = file.replace("\"src-queue\"", "\"src-protocol\":\"amqp10\",\"src-address\"");
    assertThat(new Http(far).ok("POST /api/definitions", other).list("not_supported"))
        .singleElement()
        .asString()
        .contains("AMQP 1.0");
    http.ok("DELETE /api/vhosts/%2F", "");
    assertThat(http.get("/api/shovels").list("items")).isEmpty();
  }

  @Test
  void aPolicymakerReachesOnlyItsOwnVhosts() throws Exception {
    http.ok("PUT /api/vhosts/other", "{}");
    http.ok("PUT /api/users/pat", "{'password':'p','tags':'policymaker'}");
    http.ok("PUT /api/users/mo", "{'password':'p','tags':'monitoring'}");
    for (String user : List.of("pat", "mo")) {
      http.ok("PUT /api/permissions/%2F/" + user, "{'configure':'a','write':'','read':'a'}");
    }
    Http pat = new Http(near, "pat:p");
    Http mo = new Http(near, "mo:p");
    String body = "{'value':{'src-uri':'amqp://','src-queue':'a','dest-uri':'amqp:///other'}}";
    String own = body.replace("/other", "");

    assertThat(pat.send("PUT " + PARAMETER, body).body()).contains("may not connect to vhost");
    assertThat(pat.send("PUT /api/parameters/shovel/other/s", own).statusCode()).isEqualTo(401);
    assertThat(mo.send("PUT " + PARAMETER, own).statusCode()).isEqualTo(401);
    assertThat(pat.send("PUT " + PARAMETER, own).statusCode()).isEqualTo(201);
    assertThat(mo.status("GET " + PARAMETER)).isEqualTo(401);
    assertThat(mo.get("/api/shovels").list("items")).hasSize(1);
    assertThat(mo.status("DELETE /api/shovels/vhost/%2F/s")).isEqualTo(401);
    assertThat(mo.status("DELETE /api/shovels/vhost/%2F/s/restart")).isEqualTo(204);
    assertThat(pat.status("DELETE " + PARAMETER)).isEqualTo(204);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "'src-uri':'amqp://u:s3c/ret@127.0.0.1','src-queue':'a' | has the form",
        "'src-uri':'amqp://u:s3c%ret@','src-queue':'a' | %25",
        "'src-uri':'amqps://u:s3c@127.0.0.1?cacertfile=x','src-queue':'a' | cacertfile",
        "'src-queue':'a' | 'src-uri' must be given",
        "'src-uri':'amqp://' | 'src-queue' or 'src-exchange'",
        "'src-uri':'amqp://','src-queue':'a','src-exchange':'x' | both",
        "'src-uri':'amqp://','src-queue':'a','ack-mode':'x' | on-confirm",
        "'src-uri':'amqp://','src-queue':'a','dest-qeue':'x' | dest-qeue"
      })
  void aBadDefinitionIsRefusedByName(String fields, String words) throws Exception {
    HttpResponse<String> answer =
        http.send("PUT " + PARAMETER, "{'value':{'dest-uri':'amqp://'," + fields + "}}");

    assertThat(answer.statusCode()).isEqualTo(400);
    assertThat(answer.body()).contains(words).doesNotContain("s3c");
  }

  private String between(TestBroker from, TestBroker to) {
    return "'src-uri':'%s','src-queue':'a','dest-uri':'%s','dest-queue':'b',"
        .formatted(uri(from), uri(to));
  }

  private String uri(TestBroker broker) {
    return broker.equals(near) ? "amqp://" : "amqp://guest:guest@127.0.0.1:" + broker.port();
  }

  private void define(String fields) throws Exception {
    http.ok("PUT " + PARAMETER, "{'value':{" + fields + "}}");
  }

  private JsonObject status() throws Exception {
    return http.get("/api/shovels/vhost/%2F/s");
  }

  private void awaitReason(String words) throws Exception {
    until(() -> status().text("reason", "").contains(words));
    assertThat(status().text("state")).isEqualTo("terminated");
  }

  private static void until(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      Thread.sleep(20);
    }
  }

  private static List<String> shovelThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .map(Thread::getName)
        .filter(name -> name.startsWith("leveret-shovel"))
        .toList();
  }

  private static long depth(TestBroker broker, String queue) throws Exception {
    return new Http(broker).queue(queue).number("messages");
  }

  private static void fill(TestBroker broker, String queue, int count) throws Exception {
    Http api = new Http(broker);
    if (api.status("GET /api/queues/%2F/" + queue) == 404) {
      api.ok("PUT /api/queues/%2F/" + queue, "{'durable':true}");
    }
    Channel channel = broker.channel();
    channel.confirmSelect();
    for (String text : numbers(count)) {
      channel.basicPublish("", queue, MessageProperties.PERSISTENT_BASIC, text.getBytes(UTF_8));
    }
    channel.waitForConfirmsOrDie();
  }

  private static List<String> drain(TestBroker broker, String queue) throws Exception {
    Channel channel = broker.channel();
    List<String> texts = new ArrayList<>();
    for (GetResponse got; (got = channel.basicGet(queue, true)) != null; ) {
      texts.add(new String(got.getBody(), UTF_8));
    }
    return texts;
  }

  private static List<String> numbers(int count) {
    return IntStream.range(0, count).mapToObj(Integer::toString).toList();
  }
}
