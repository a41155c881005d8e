package io.leveret.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.leveret.it.server.Clients;
import io.leveret.it.server.Server;
import io.leveret.it.xa.BookingBean;
import io.leveret.it.xa.Database;
import io.leveret.it.xa.Tripwire;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.jboss.shrinkwrap.api.Archive;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.EmptyAsset;
import org.jboss.shrinkwrap.api.spec.EnterpriseArchive;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Kills the server inside two-phase commits that span Leveret and PostgreSQL. */
@EnabledIfSystemProperty(named = "it.postgres.port", matches = "\\d+")
class RecoveryIT {
  private final List<String> orders = new ArrayList<>();
  private Archive<?> application =
      ShrinkWrap.create(WebArchive.class, "booking.war")
          .addClass(BookingBean.class)
          .addAsWebInfResource(EmptyAsset.INSTANCE, "beans.xml");
  private Path folder;
  private int debugPort;
  private Server server;

  @AfterEach
  void stop() {
    if (server != null) {
      server.close();
    }
  }

  @Test
  void afterAHaltAnywhereInTheCommitTheRowAndTheMessageEachExistOnce() throws Exception {
    begin();

    haltAt("commit", 1, "between prepare and commit", 2);
    haltAt("commit", 2, "between the commits", 1);
    haltAt("prepare", 2, "between the prepares", 1);
  }

  @Test
  @EnabledIfSystemProperty(named = "it.server", matches = "payara|wildfly")
  void theSameHoldsWithTheAdapterInsideAnEar() throws Exception {
    application =
        ShrinkWrap.create(EnterpriseArchive.class, "booking.ear")
            .addAsModule(application)
            .addAsModule(new File("../adapter/target/leveret.rar"));
    begin();

    haltAt("commit", 1, "between prepare and commit", 2);
  }

  private void begin() throws Exception {
    Database.reset();
    folder = Server.folder("recovery");
    start();
    if (!Server.WILDFLY) {
      // Left to the first commits, two at once would each create it.
      Path log = folder.resolve("data/transactions-" + Server.NAME + "/server/tx/control");
      await().atMost(Duration.ofMinutes(1)).until(() -> Files.exists(log));
    }
    order("no halt");
    assertEachOrderIsBookedOnce();
  }

  private void haltAt(String method, int call, String order, int branchesInDoubt) throws Exception {
    Tripwire tripwire = new Tripwire(debugPort, method);
    order(order);
    tripwire.freezeAtCall(call);
    server.halt();
    int inDatabase = Database.inDoubt().size();

    if (Server.WILDFLY || branchesInDoubt < 2) {
      start();
    } else {
      startAheadOfTheDatabase();
    }
    int inLeveret = server.log().contains("XA branches are prepared") ? 1 : 0;
    assertThat(inDatabase + inLeveret).as("Branches in doubt " + order).isEqualTo(branchesInDoubt);
    assertEachOrderIsBookedOnce();

    // This one also loads the classes that the next tripwire needs.
    order("after " + order);
    assertEachOrderIsBookedOnce();
  }

  private void start() throws Exception {
    debugPort = Server.freePort();
    server = new Server(folder, Database.commands(), Tripwire.agent(debugPort), application);
  }

  /** Payara scans only once, so it must not do that before the database is there. */
  private void startAheadOfTheDatabase() throws Exception {
    FutureTask<Void> start =
        new FutureTask<>(
            () -> {
              start();
              return null;
            });
    Database.setOpen(false);
    try {
      new Thread(start).start();
      await()
          .atMost(Duration.ofMinutes(5))
          .until(() -> start.isDone() || Server.logs(folder).contains("waits for the database"));
    } finally {
      Database.setOpen(true);
    }
    start.get();
  }

  /** Waits for no answer, since the server may freeze first. */
  private void order(String text) throws Exception {
    orders.add(text);
    Connection connection = Clients.connect("/");
    Channel channel = connection.createChannel();
    channel.queueDeclare("booked", true, false, false, null);
    channel.basicPublish("", "to-book", Clients.TEXT, text.getBytes(UTF_8));
    connection.abort(1_000);
  }

  private void assertEachOrderIsBookedOnce() throws Exception {
    try (Connection connection = Clients.connect("/")) {
      Channel channel = connection.createChannel();
      await()
          .atMost(Duration.ofSeconds(90))
          .untilAsserted(
              () -> {
                assertThat(Database.inDoubt()).isEmpty();
                assertThat(Database.booked()).containsExactlyInAnyOrderElementsOf(orders);
                assertThat(channel.messageCount("booked")).isEqualTo(orders.size());
                assertThat(channel.messageCount("to-book")).isZero();
              });
      List<String> sent = new ArrayList<>();
      while (sent.size() < orders.size()) {
        sent.add(new String(channel.basicGet("booked", false).getBody(), UTF_8));
      }
      assertThat(sent).containsExactlyInAnyOrderElementsOf(orders);
    }
  }
}
