package io.leveret.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.leveret.it.relay.AdminServlet;
import io.leveret.it.relay.Load;
import io.leveret.it.relay.RelayBean;
import io.leveret.it.server.Clients;
import io.leveret.it.server.Server;
import java.io.IOException;
import java.nio.file.Files;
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
  private static final Path RAR = Path.of("../adapter/target/leveret.rar").toAbsolutePath();

  private Path folder;
  private Server server;

  @Test
  void redeploysUnderLoadLoseNoMessageAndLeaveNothingBehind() throws Exception {
    folder = Server.folder("redeploy");
    try (Server started =
        new Server(
            folder,
            Server.WILDFLY
                ? "/subsystem=deployment-scanner/scanner=default:write-attribute(name=scan-interval, value=300)"
                : "",
            "-XX:SoftRefLRUPolicyMSPerMB=0",
            ShrinkWrap.create(WebArchive.class, "relay.war")
                .addClass(RelayBean.class)
                .addAsWebInfResource(EmptyAsset.INSTANCE, "beans.xml"),
            ShrinkWrap.create(WebArchive.class, "admin.war").addClass(AdminServlet.class))) {
      server = started;
      long ports = listeningPorts();
      Load load = new Load("in");
      try (load) {
        for (int i = 0; i < Integer.getInteger("it.redeploys"); i++) {
          int before = load.confirmed.size();
          await().atMost(PATIENCE).until(() -> load.confirmed.size() > before + 300);
          undeploy();
          await().atMost(PATIENCE).untilAsserted(() -> assertThat(brokerThreads()).isEmpty());
          assertThat(listeningPorts()).isLessThan(ports);
          deploy();
        }
      }
      assertRelayedOnce(List.copyOf(load.confirmed));
      assertThat(listeningPorts()).isEqualTo(ports);
      assertThat(brokerThreads()).isNotEmpty();
      // A pooled thread of the server's may hold on to the loader that it first or last worked for.
      await()
          .atMost(PATIENCE)
          .pollInterval(Duration.ofSeconds(5))
          .untilAsserted(() -> assertThat(brokerLoaders()).hasSizeBetween(1, 2));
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

  private void undeploy() throws Exception {
    if (Server.WILDFLY) {
      for (String archive : List.of("relay.war", "leveret.rar")) {
        Files.delete(marker(archive + ".deployed"));
      }
      awaitMarkers(".undeployed");
    } else {
      asadmin("undeploy relay");
      asadmin("undeploy --cascade=true leveret");
    }
  }

  private void deploy() throws Exception {
    if (Server.WILDFLY) {
      for (String archive : List.of("leveret.rar", "relay.war")) {
        Files.createFile(marker(archive + ".dodeploy"));
      }
      awaitMarkers(".deployed");
    } else {
      asadmin("deploy --name leveret " + RAR);
      for (String script : List.of("add", "default")) {
        for (String line :
            Files.readAllLines(Path.of("../server-config/payara/" + script + ".asadmin"))) {
          if (line.startsWith("create-connector")) {
            asadmin(line);
          }
        }
      }
      asadmin("deploy --name relay " + folder.resolve("relay.war"));
    }
  }

  private Path marker(String name) {
    return server.home().resolve("standalone/deployments").resolve(name);
  }

  private void awaitMarkers(String state) {
    await()
        .atMost(PATIENCE)
        .until(
            () ->
                Files.exists(marker("relay.war" + state))
                    && Files.exists(marker("leveret.rar" + state)));
  }

  private static void asadmin(String command) throws Exception {
    assertThat(Clients.http("POST", "/admin/", command)).as(command).startsWith("SUCCESS");
  }

  private long listeningPorts() throws IOException {
    String owner = "pid=" + server.pid() + ",";
    return output("ss", "-lntupH").stream().filter(line -> line.contains(owner)).count();
  }

  private List<String> brokerThreads() throws IOException {
    return jcmd("Thread.print").stream()
        .filter(line -> line.startsWith("\"leveret") || line.contains("at io.leveret."))
        .toList();
  }

  private List<String> brokerLoaders() throws IOException {
    jcmd("GC.run");
    return jcmd("VM.class_hierarchy", "io.leveret.broker.Broker").stream()
        .filter(line -> line.contains("io.leveret.broker.Broker/"))
        .toList();
  }

  private List<String> jcmd(String... command) throws IOException {
    return output(
        System.getProperty("java.home") + "/bin/jcmd",
        "" + server.pid(),
        String.join(" ", command));
  }

  private static List<String> output(String... command) throws IOException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String text = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.onExit().join().exitValue()).as(text).isZero();
    return text.lines().toList();
  }
}
