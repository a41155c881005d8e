package io.leveret.it.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** One server's JVM, in which the RAR and relay.war are redeployed. Payara needs admin.war. */
public final class Instance {
  public static final String JAVA_OPTIONS = "-XX:SoftRefLRUPolicyMSPerMB=0";
  public static final String COMMANDS =
      Server.WILDFLY
          ? "/subsystem=deployment-scanner/scanner=default:write-attribute(name=scan-interval, value=300)\n"
          : "";
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final Path RAR = Path.of("../adapter/target/leveret.rar").toAbsolutePath();

  public final long pid;
  public final int amqpPort;
  private final int httpPort;
  private final Path home;
  private final Path folder;
  private final long ports;
  private final int brokerPorts;

  Instance(Server server, String node, Path folder) throws IOException {
    this.pid = Long.parseLong(server.announced(node, "PID"));
    this.amqpPort = URI.create(server.announced(node, "AMQP")).getPort();
    this.httpPort = URI.create(server.announced(node, "Page")).getPort();
    this.home = Path.of(server.announced(node, "Home"));
    this.folder = folder;
    this.ports = listeningPorts();
    this.brokerPorts = node.isEmpty() ? 2 : 3;
  }

  /** Also checks that the broker's threads and ports are gone. */
  public void undeploy() throws Exception {
    if (Server.WILDFLY) {
      for (String archive : List.of("relay.war", "leveret.rar")) {
        Files.delete(marker(archive + ".deployed"));
      }
      awaitMarkers(".undeployed");
    } else {
      asadmin("undeploy relay");
      asadmin("undeploy --cascade=true leveret");
    }
    await().atMost(PATIENCE).untilAsserted(() -> assertThat(brokerThreads()).isEmpty());
    assertThat(listeningPorts()).isEqualTo(ports - brokerPorts);
  }

  public void deploy() throws Exception {
    if (Server.WILDFLY) {
      for (String archive : List.of("leveret.rar", "relay.war")) {
        Files.createFile(marker(archive + ".dodeploy"));
      }
      awaitMarkers(".deployed");
    } else {
      asadmin("deploy --name leveret " + RAR);
      for (String line : Files.readAllLines(Path.of("../server-config/payara/add.asadmin"))) {
        if (line.startsWith("create-connector")) {
          asadmin(line);
        }
      }
      asadmin("create-connector-resource --poolname leveret jms/__defaultConnectionFactory");
      asadmin("deploy --name relay " + folder.resolve("relay.war"));
    }
  }

  public void assertNothingPiledUp() throws IOException {
    assertThat(listeningPorts()).isEqualTo(ports);
    assertThat(brokerThreads()).isNotEmpty();
    // Payara keeps for good the XAResources of its one recovery scan (RecoveryManager.uniqueRMSet),
    // and so the first loader. Its idle thread "RA Shutdown" may keep another for 60 s.
    await()
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofSeconds(5))
        .untilAsserted(() -> assertThat(brokerLoaders()).hasSizeBetween(1, 2));
  }

  private Path marker(String name) {
    return home.resolve("standalone/deployments").resolve(name);
  }

  private void awaitMarkers(String state) {
    await()
        .atMost(PATIENCE)
        .until(
            () ->
                Files.exists(marker("relay.war" + state))
                    && Files.exists(marker("leveret.rar" + state)));
  }

  private void asadmin(String command) throws Exception {
    assertThat(Clients.http(httpPort, "POST", "/admin/", command))
        .as(command)
        .startsWith("SUCCESS");
  }

  private long listeningPorts() throws IOException {
    String owner = "pid=" + pid + ",";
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
        System.getProperty("java.home") + "/bin/jcmd", "" + pid, String.join(" ", command));
  }

  private static List<String> output(String... command) throws IOException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String text = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.onExit().join().exitValue()).as(text).isZero();
    return text.lines().toList();
  }
}
