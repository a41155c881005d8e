package io.leveret.bench.scale;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.bench.wire.Target;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The standalone broker in a JVM of its own, with a new data folder and otherwise its defaults. */
final class Standalone implements Closeable {
  private static final Pattern HEAP = Pattern.compile("Total +\\d+ +(\\d+)");

  final Target target;
  private final List<String> command = new ArrayList<>();
  private final Path folder =
      Files.createTempDirectory(
          Path.of(System.getenv().getOrDefault("TMPDIR", "/var/tmp")), "leveret-scale");
  private Process process;

  Standalone(String jar, String heap, String... options) throws IOException {
    target = new Target("leveret", freePort());
    command.addAll(List.of(tool("java"), "-Xmx" + heap, "-XX:+ExitOnOutOfMemoryError"));
    command.addAll(List.of(options));
    command.addAll(
        List.of(
            "-Dleveret.amqp.port=" + target.port(),
            "-Dleveret.management.port=0",
            "-Dleveret.data.dir=" + folder.resolve("data"),
            "-jar",
            jar));
    process = launch();
  }

  static int freePort() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return free.getLocalPort();
    }
  }

  void kill() {
    process.destroyForcibly().onExit().join();
  }

  /** Returns all that it has logged. */
  String log() throws IOException {
    return Files.readString(folder.resolve("log"));
  }

  /** Kills it, and returns the seconds until it is ready again. */
  double restart() throws IOException {
    kill();
    long startNs = System.nanoTime();
    process = launch();
    return (System.nanoTime() - startNs) / 1e9;
  }

  /** Reads the address of the management port, which it prints once after each start. */
  String readConsoleAddress() throws IOException {
    String line = String.valueOf(process.inputReader(UTF_8).readLine());
    return line.substring(line.lastIndexOf(' ') + 1);
  }

  /** Returns the heap that is in use after a full collection, in MB. */
  double liveHeapMb() throws IOException {
    Process jcmd =
        new ProcessBuilder(tool("jcmd"), "" + process.pid(), "GC.class_histogram").start();
    Matcher total = HEAP.matcher(new String(jcmd.getInputStream().readAllBytes(), UTF_8));
    if (!total.find()) {
      throw new IOException("jcmd gave no histogram");
    }
    return Long.parseLong(total.group(1)) / 1e6;
  }

  double cpuSeconds() {
    return process.info().totalCpuDuration().orElseThrow().toMillis() / 1e3;
  }

  @Override
  public void close() throws IOException {
    kill();
    System.err.print(log());
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }

  private Process launch() throws IOException {
    Process started =
        new ProcessBuilder(command)
            .redirectError(ProcessBuilder.Redirect.appendTo(folder.resolve("log").toFile()))
            .start();
    if (!String.valueOf(started.inputReader(UTF_8).readLine()).contains("ready")) {
      throw new IOException("the broker did not start: " + log());
    }
    return started;
  }

  private static String tool(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }
}
