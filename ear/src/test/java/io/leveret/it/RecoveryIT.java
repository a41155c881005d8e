package io.leveret.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.leveret.it.server.Clients;
import io.leveret.it.server.Server;
import io.leveret.it.xa.BookingBean;
import io.leveret.it.xa.Tripwire;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.EmptyAsset;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.postgresql.Driver;

/** Kills the server inside two-phase commits that span Leveret and PostgreSQL. */
@EnabledIfSystemProperty(named = "it.postgres.port", matches = "\\d+")
class RecoveryIT {
  private static final String POSTGRES_PORT = System.getProperty("it.postgres.port");
  private static final String IN_DOUBT = "select gid from pg_prepared_xacts";

  private final List<String> orders = new ArrayList<>();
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
    sql("drop table if exists booked; create table booked (text text)");
    folder = Server.folder("recovery");
    start();
    order("no halt");
    assertEachOrderIsBookedOnce();

    haltAt("commit", 1, "between prepare and commit", 2);
    haltAt("commit", 2, "between the commits", 1);
    haltAt("prepare", 2, "between the prepares", 1);
  }

  private void haltAt(String method, int call, String order, int branchesInDoubt) throws Exception {
    Tripwire tripwire = new Tripwire(debugPort, method);
    order(order);
    tripwire.freezeAtCall(call);
    server.halt();
    int inDatabase = sql(IN_DOUBT).size();

    start();
    int inLeveret = server.log().contains("XA branches are prepared") ? 1 : 0;
    assertThat(inDatabase + inLeveret).as("Branches in doubt " + order).isEqualTo(branchesInDoubt);
    assertEachOrderIsBookedOnce();

    // This one also loads the classes that the next tripwire needs.
    order("after " + order);
    assertEachOrderIsBookedOnce();
  }

  private void start() throws Exception {
    Path driver = Path.of(Driver.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    debugPort = Server.freePort();
    server =
        new Server(
            folder,
            Server.resource(Server.WILDFLY ? "wildfly/database.cli" : "payara/database.asadmin")
                .replace("PORT", POSTGRES_PORT)
                .replace("DRIVER", driver.toString()),
            "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:" + debugPort,
            ShrinkWrap.create(WebArchive.class, "booking.war")
                .addClass(BookingBean.class)
                .addAsWebInfResource(EmptyAsset.INSTANCE, "beans.xml"));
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
                assertThat(sql(IN_DOUBT)).isEmpty();
                assertThat(sql("select text from booked"))
                    .containsExactlyInAnyOrderElementsOf(orders);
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

  private static List<String> sql(String text) throws SQLException {
    String url = "jdbc:postgresql://127.0.0.1:" + POSTGRES_PORT + "/postgres?user=postgres";
    try (java.sql.Connection database = DriverManager.getConnection(url);
        Statement statement = database.createStatement()) {
      List<String> values = new ArrayList<>();
      if (statement.execute(text)) {
        for (ResultSet rows = statement.getResultSet(); rows.next(); ) {
          values.add(rows.getString(1));
        }
      }
      return values;
    }
  }
}
