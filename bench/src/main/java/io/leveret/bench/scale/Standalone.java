package io.leveret.bench.scale;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.bench.wire.Target;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The standalone broker in a JVM of its own, with a new data folder and otherwise its defaults. */
final class Standalone implements Closeable {
  private static final Pattern HEAP = Pattern.compile("Total +\\d+ +(\\d+)");

  final Target target;
  private final List<String> command;
  private final Path folder =
      Files.createTempDirectory(
          Path.of(System.getenv().getOrDefault("TMPDIR", "/var/tmp")), "leveret-scale");
  private Process process;

  Standalone(String jar, String heap) throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      target = new Target("leveret", free.getLocalPort(), 0);
    }
    command =
        List.of(
            tool("java"),
            "-Xmx" + heap,
            "-XX:+ExitOnOutOfMemoryError",
            "-Dleveret.amqp.port=" + target.port(),
            "-Dleveret.management.port=0",
            "-Dleveret.data.dir=" + folder,
            "-jar",
            jar);
    process = launch(command);
  }

  /** Kills it, and returns the seconds until it is ready again. */
  double restart() throws IOException {
    process.destroyForcibly().onExit().join();
    long startNs = System.nanoTime();
    process = launch(command);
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
    process.destroyForcibly().onExit().join();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }

  private static Process launch(List<String> command) throws IOException {
    Process started =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    if (!String.valueOf(started.inputReader(UTF_8).readLine()).contains("ready")) {
      throw new IOException("the broker did not start");
    }
    return started;
  }

  private static String tool(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }
}
