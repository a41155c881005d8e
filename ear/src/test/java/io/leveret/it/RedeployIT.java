package io.leveret.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.leveret.it.relay.AdminServlet;
import io.leveret.it.relay.Load;
import io.leveret.it.relay.RelayBean;
import io.leveret.it.server.Clients;
import io.leveret.it.server.Instance;
import io.leveret.it.server.Server;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.EmptyAsset;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Redeploys the adapter, and the application with it, while messages pass through an MDB. */
@EnabledIfSystemProperty(named = "it.redeploys", matches = "\\d+")
class RedeployIT {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  @Test
  void redeploysUnderLoadLoseNoMessageAndLeaveNothingBehind() throws Exception {
    Path folder = Server.folder("redeploy");
    try (Server started =
        new Server(
            folder,
            Instance.COMMANDS,
            Instance.JAVA_OPTIONS,
            ShrinkWrap.create(WebArchive.class, "relay.war")
                .addClass(RelayBean.class)
                .addAsWebInfResource(EmptyAsset.INSTANCE, "beans.xml"),
            ShrinkWrap.create(WebArchive.class, "admin.war").addClass(AdminServlet.class))) {
      Instance server = started.instance("");
      Load load = new Load("in");
      try (load) {
        for (int i = 0; i < Integer.getInteger("it.redeploys"); i++) {
          int before = load.confirmed.size();
          await().atMost(PATIENCE).until(() -> load.confirmed.size() > before + 300);
          server.undeploy();
          server.deploy();
        }
      }
      assertRelayedOnce(List.copyOf(load.confirmed));
      server.assertNothingPiledUp();
    }
  }

  private static void assertRelayedOnce(List<String> confirmed) throws Exception {
    try (Connection connection = Clients.connect("/")) {
      Channel channel = connection.createChannel();
      List<String> relayed = new ArrayList<>();
      await()
          .atMost(PATIENCE)
          .untilAsserted(
              () -> {
                relayed.addAll(Clients.drain(channel, "out"));
                Set<String> missing = new HashSet<>(confirmed);
                missing.removeAll(new HashSet<>(relayed));
                assertThat(missing).isEmpty();
              });
      assertThat(new HashSet<>(relayed).size()).isEqualTo(relayed.size());
      System.out.println(confirmed.size() + " confirmed messages were each relayed once");
    }
  }
}
