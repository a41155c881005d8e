package io.leveret.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Connection;
import io.leveret.it.relay.Load;
import io.leveret.it.relay.RelayBean;
import io.leveret.it.server.Clients;
import io.leveret.it.server.Server;
import io.leveret.it.xa.BookingBean;
import io.leveret.it.xa.Database;
import io.leveret.it.xa.Tripwire;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.awaitility.core.ConditionFactory;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.EmptyAsset;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** The adapter as a client. One MDB commits in one phase, and one in two, with PostgreSQL. */
class RemoteIT {
  private static final String OUTAGE = "is out of reach";
  private static final int KILLS = 3;

  private final ConditionFactory soon = await().atMost(Duration.ofSeconds(90)).ignoreExceptions();
  private Path folder;
  private int debugPort;
  private Process broker;
  private volatile Server server;

  @AfterEach
  void stop() {
    if (server != null) {
      server.close();
    }
    if (broker != null) {
      killBroker();
    }
  }

  @Test
  @EnabledIfSystemProperty(named = "it.postgres.port", matches = "\\d+")
  void nothingIsLostOrDoubledWhileTheBrokerAndTheServerAreKilledUnderLoad() throws Exception {
    Database.reset();
    folder = Server.folder("remote");
    startServer();
    assertThat(server.log()).containsOnlyOnce(OUTAGE);
    startBroker();
    soon.until(() -> count("in") == 0 && count("to-book") == 0);

    Load relayed = new Load("in");
    Load booked = new Load("to-book");
    try (relayed;
        booked) {
      for (int kill = 0; kill < KILLS; kill++) {
        awaitProgress();
        killBroker();
        startBroker();
      }
      awaitProgress();
      assertThat(server.log().lines().filter(line -> line.contains(OUTAGE))).hasSize(KILLS + 1);
    }
    // A commit that is still to come would spring the tripwire.
    soon.until(
        () ->
            new HashSet<>(peek("out")).containsAll(relayed.confirmed)
                && new HashSet<>(peek("booked")).containsAll(booked.confirmed)
                && count("in") + count("to-book") == 0
                && Database.inDoubt().isEmpty());
    List<String> orders = new ArrayList<>(booked.confirmed);
    orders.add(killBothInsideACommit());

    soon.untilAsserted(
        () -> {
          assertThat(Database.inDoubt()).isEmpty();
          assertThat(new HashSet<>(Database.booked()).containsAll(orders)).isTrue();
          assertThat(count("booked")).isEqualTo(Database.booked().size());
        });
    assertThat(server.log()).doesNotContain("s3cret");
    server.close();
    assertThat(count("in") + count("to-book")).isZero();
    assertThat(peek("booked").stream().sorted())
        .doesNotHaveDuplicates()
        .isEqualTo(Database.booked().stream().sorted().toList());
    assertThat(peek("out")).doesNotHaveDuplicates().containsAll(relayed.confirmed);
    System.out.printf("Relayed %d, booked %d%n", relayed.confirmed.size(), orders.size());
  }

  /** Here {@code it.amqp.port} is RabbitMQ's. */
  @Test
  @EnabledIfSystemProperty(named = "rabbitmq.port", matches = "\\d+")
  void anMdbRelaysOnRabbitMq() throws Exception {
    folder = Server.folder("rabbitmq");
    server = new Server(folder, "", "", client("guest", "guest"), war(RelayBean.class));
    Load load = new Load("in");
    try (load) {
      soon.until(() -> load.confirmed.size() >= 1_000);
    }

    soon.until(() -> count("out") == load.confirmed.size());
    assertThat(server.log()).containsOnlyOnce("at-least-once");
    server.close();
    assertThat(count("in")).isZero();
    assertThat(peek("out")).containsExactlyInAnyOrderElementsOf(load.confirmed);
  }

  /** The server comes back first, and must not forget its decision while the broker is away. */
  private String killBothInsideACommit() throws Exception {
    Tripwire tripwire = new Tripwire(debugPort, "commit");
    try (Connection connection = Clients.connect("/")) {
      connection.createChannel().basicPublish("", "to-book", Clients.TEXT, new byte[] {'!'});
    }
    tripwire.freezeAtCall(1);
    server.halt();
    killBroker();
    assertThat(Database.inDoubt()).hasSize(1);

    long outages = outagesInAllLogs();
    FutureTask<Void> restart =
        new FutureTask<>(
            () -> {
              startServer();
              return null;
            });
    new Thread(restart).start();
    soon.until(() -> outagesInAllLogs() > outages);
    startBroker();
    restart.get();
    return "!";
  }

  private void awaitProgress() {
    int rows = soon.until(() -> Database.booked().size(), any -> true);
    long relayed = soon.until(() -> count("out"), any -> true);
    soon.until(() -> Database.booked().size() > rows + 200 && count("out") > relayed + 200);
  }

  private void startServer() throws Exception {
    debugPort = Server.freePort();
    server =
        new Server(
            folder,
            Database.commands(),
            Tripwire.agent(debugPort),
            client("app", "s3cret"),
            war(RelayBean.class, BookingBean.class));
  }

  private void startBroker() throws Exception {
    broker =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Dleveret.amqp.port=" + Clients.AMQP_PORT,
                "-Dleveret.management.port=0",
                "-Dleveret.data.dir=" + folder.resolve("broker"),
                "-Dleveret.definitions.file=src/test/resources/remote-users.json",
                "-jar",
                "../broker/target/leveret-broker.jar")
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(folder.resolve("broker.out").toFile()))
            .start();
  }

  private void killBroker() {
    broker.destroyForcibly().onExit().join();
  }

  private long outagesInAllLogs() throws Exception {
    return Server.logs(folder).lines().filter(line -> line.contains(OUTAGE)).count();
  }

  private static Map<String, String> client(String user, String password) {
    return Map.of(
        "LEVERET_REMOTE_ADDRESS",
        "amqp://127.0.0.1:" + Clients.AMQP_PORT,
        "LEVERET_REMOTE_USER",
        user,
        "LEVERET_REMOTE_PASSWORD",
        password);
  }

  private static WebArchive war(Class<?>... beans) {
    return ShrinkWrap.create(WebArchive.class, "client.war")
        .addClasses(beans)
        .addAsWebInfResource(EmptyAsset.INSTANCE, "beans.xml");
  }

  private static long count(String queue) throws Exception {
    try (Connection connection = Clients.connect("/")) {
      return connection.createChannel().messageCount(queue);
    }
  }

  private static List<String> peek(String queue) throws Exception {
    try (Connection connection = Clients.connect("/")) {
      return Clients.peek(connection.createChannel(), queue);
    }
  }
}
