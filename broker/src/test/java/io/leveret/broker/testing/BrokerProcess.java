package io.leveret.broker.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.leveret.broker.Main;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The standalone broker in a JVM of its own, so that it can be killed. */
public final class BrokerProcess implements AutoCloseable {
  private static final Pattern READY =
      Pattern.compile("(?:is ready|waits for its cluster) on amqp://127.0.0.1:(\\d+)");

  private final Process process;
  private final List<String> output = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Integer> port = new CompletableFuture<>();

  /** Launches it on a free port, and does not wait. */
  public BrokerProcess(Path folder, String... jvmOptions) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
    command.addAll(List.of(jvmOptions));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder
        .environment()
        .putAll(
            Map.of(
                "LEVERET_MANAGEMENT_PORT",
                "0",
                "LEVERET_AMQP_PORT",
                "0",
                "LEVERET_DATA_DIR",
                folder.toString()));
    process = builder.start();
    new Thread(this::readOutput).start();
  }

  /** Waits until it is ready, or as a cluster's node waits for the others. */
  public int port() throws Exception {
    return port.get(120, TimeUnit.SECONDS);
  }

  /** Waits until it has ended by itself, and all its output has been read. */
  public int exitCode() throws Exception {
    port.handle((ready, ended) -> ready).get(120, TimeUnit.SECONDS);
    assertThat(process.waitFor(60, TimeUnit.SECONDS)).as("it ends").isTrue();
    return process.exitValue();
  }

  public String output() {
    return String.join("\n", output);
  }

  /** Asks it to stop, as Ctrl-C does, and waits. */
  public void stop() {
    process.toHandle().destroy();
    process.onExit().join();
  }

  /** Sends {@code kill -9}, and waits. */
  public void kill() {
    process.toHandle().destroyForcibly();
    process.onExit().join();
  }

  @Override
  public void close() {
    kill();
  }

  private void readOutput() {
    try (BufferedReader lines = process.inputReader(UTF_8)) {
      for (String line; (line = lines.readLine()) != null; ) {
        output.add(line);
        Matcher ready = READY.matcher(line);
        if (ready.find()) {
          port.complete(Integer.valueOf(ready.group(1)));
        }
      }
    } catch (IOException e) {
      output.add(e.toString());
    }
    port.completeExceptionally(new IllegalStateException("the broker ended:\n" + output()));
  }
}
