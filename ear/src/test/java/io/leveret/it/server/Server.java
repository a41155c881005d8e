package io.leveret.it.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Pattern;
import org.jboss.shrinkwrap.api.Archive;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;

/** The server that {@code it.server} names, as {@code server-config/run} runs it. */
public final class Server implements AutoCloseable {
  public static final String NAME = System.getProperty("it.server", "");
  public static final boolean WILDFLY = NAME.equals("wildfly");

  private final Process script;
  private final Path log;
  private final Path folder;

  /** Starts it with its data in the folder, and waits until it is ready. */
  public Server(Path folder, String commands, String javaOptions, Archive<?>... archives)
      throws IOException {
    this(folder, commands, javaOptions, Map.of(), archives);
  }

  /** Starts a cluster if the environment has {@code SERVER_CLUSTER_PORT}. */
  public Server(
      Path folder,
      String commands,
      String javaOptions,
      Map<String, String> environment,
      Archive<?>... archives)
      throws IOException {
    this.folder = folder;
    log = Files.createTempFile(folder, NAME, ".log");
    ProcessBuilder run = new ProcessBuilder("../server-config/run", NAME);
    if (environment.containsKey("SERVER_CLUSTER_PORT")) {
      run.command().add(1, "cluster");
    }
    for (Archive<?> archive : archives) {
      Path file = folder.resolve(archive.getName());
      archive.as(ZipExporter.class).exportTo(file.toFile(), true);
      run.command().add(file.toString());
    }
    run.environment()
        .putAll(
            Map.of(
                "SERVER_HTTP_PORT", "" + Clients.HTTP_PORT,
                "SERVER_ADMIN_PORT", "" + freePort(),
                "SERVER_COMMANDS", "" + Files.writeString(folder.resolve("commands"), commands),
                "JAVA_OPTS", "-Xmx768m -XX:TieredStopAtLevel=1 " + javaOptions,
                "LEVERET_AMQP_PORT", "" + Clients.AMQP_PORT,
                "LEVERET_MANAGEMENT_PORT", "0",
                "LEVERET_DATA_DIR", "" + folder.resolve("data")));
    run.environment().putAll(environment);
    if (System.getProperty("it.java.home") != null) {
      run.environment().put("JAVA_HOME", System.getProperty("it.java.home"));
    }
    script = run.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      await()
          .atMost(Duration.ofMinutes(5))
          .until(() -> log().contains("  PID   ") || !script.isAlive());
      assertThat(script.isAlive()).as("The server runs. Its log is %s", log).isTrue();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Returns a new folder, which stays for a look at the logs. */
  public static Path folder(String test) throws IOException {
    Path all = Files.createDirectories(Path.of("target", "it-data").toAbsolutePath());
    return Files.createTempDirectory(all, test + "-" + NAME);
  }

  /** Returns the logs of all the runs in a folder, also of one that is still starting. */
  public static String logs(Path folder) throws IOException {
    StringBuilder all = new StringBuilder();
    try (DirectoryStream<Path> logs = Files.newDirectoryStream(folder, "*.log")) {
      for (Path log : logs) {
        all.append(Files.readString(log, ISO_8859_1));
      }
    }
    return all.toString();
  }

  public static String resource(String name) throws IOException {
    return Files.readString(Path.of("src/test/resources", name));
  }

  public static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  public String log() {
    try {
      return Files.readString(log, ISO_8859_1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public long pid() {
    return Long.parseLong(announced("", "PID"));
  }

  public Path home() {
    return Path.of(announced("", "Home"));
  }

  /** Ends the JVM with {@code kill -9}. */
  public void halt() {
    ProcessHandle.of(pid()).orElseThrow().destroyForcibly();
    script.onExit().join();
  }

  @Override
  public void close() {
    script.destroy();
    await().atMost(Duration.ofMinutes(2)).until(() -> !script.isAlive());
  }

  /** Returns a cluster's node, or for no name the only server. */
  public Instance instance(String node) throws IOException {
    return new Instance(this, node, folder);
  }

  String announced(String node, String label) {
    return Pattern.compile("\n" + (node.isEmpty() ? "" : node + "\\| ") + "  " + label + " +(.*)")
        .matcher(log())
        .results()
        .findFirst()
        .orElseThrow()
        .group(1);
  }
}
