package io.leveret.bench.faults.cluster;

import static io.leveret.bench.faults.cluster.Network.NODES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.Proxy;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The standalone brokers, each with a data folder and a log in the work folder. */
public final class Nodes {
  /** The name and the password of the one user. */
  public static final String LOGIN = "faults";

  private static final Pattern LEADS =
      Pattern.compile("This node leads the cluster, in term (\\d+)");
  private static final Pattern VOTES = Pattern.compile("\"role\":\"(leader|follower)\"");
  private static final Pattern ERROR = Pattern.compile("SEVERE|Exception in thread|OutOfMemory");
  private static final int STOP_SECONDS = 60;

  private final Path work;
  private final Map<Integer, Process> processes = new HashMap<>();

  public Nodes(Path work) {
    this.work = work;
  }

  public void start(int node) throws IOException {
    List<String> command = new ArrayList<>(List.of(Network.inside(node, "java").split(" ", -1)));
    // Nodes restart all the time, so the optimising compiler would only take their processors.
    command.add("-XX:TieredStopAtLevel=1");
    // Performance data goes to a file named by pid, and these pids are not the machine's.
    command.addAll(List.of("-XX:-UsePerfData", "-Xmx384m", "-jar", "broker.jar"));
    ProcessBuilder builder = new ProcessBuilder(command).directory(work.toFile());
    Map<String, String> settings = builder.environment();
    settings.put("LEVERET_NODE_NAME", "n" + node);
    settings.put(
        "LEVERET_CLUSTER_NODES",
        NODES.stream()
            .map(n -> "n" + n + "=" + Network.address(n) + ":7001")
            .collect(joining(",")));
    settings.put("LEVERET_CLUSTER_SECRET", "the secret of the fault test");
    settings.put("LEVERET_DATA_DIR", data(node).toString());
    settings.put("LEVERET_AMQP_HOST", Network.address(node));
    settings.put("LEVERET_MANAGEMENT_HOST", Network.address(node));
    // Its user has a cheap password hash, as clients log in again all the time.
    settings.put("LEVERET_DEFINITIONS_FILE", "definitions.json");
    settings.put("LEVERET_MEMORY_BUDGET", "" + (24 << 20));
    builder.redirectErrorStream(true);
    builder.redirectOutput(ProcessBuilder.Redirect.appendTo(log(node).toFile()));
    processes.put(node, builder.start());
  }

  public void kill(List<Integer> nodes) {
    nodes.forEach(node -> process(node).destroyForcibly());
    nodes.forEach(node -> process(node).onExit().join());
  }

  public void stop(int node) throws IOException, InterruptedException {
    process(node).destroy();
    if (!process(node).waitFor(STOP_SECONDS, TimeUnit.SECONDS)) {
      throw new IOException("n" + node + " does not stop");
    }
  }

  public void signal(int node, String signal) throws IOException {
    Network.output("kill -" + signal + " " + process(node).pid());
  }

  public void wipe(int node) throws IOException {
    try (Stream<Path> files = Files.walk(data(node))) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }

  /** Has each node that runs print its threads to its log. */
  public void dumpThreads() throws IOException {
    for (int node : NODES) {
      if (process(node).isAlive()) {
        signal(node, "QUIT");
      }
    }
  }

  /** Returns the node that began to lead last. */
  public int leader() throws IOException {
    TreeMap<Integer, Integer> byTerm = new TreeMap<>();
    for (int node : NODES) {
      LEADS
          .matcher(Files.readString(log(node)))
          .results()
          .forEach(line -> byTerm.put(Integer.parseInt(line.group(1)), node));
    }
    return byTerm.lastEntry().getValue();
  }

  /** Tells whether a node's port for the others is open. */
  public boolean listens(int node) {
    try {
      return !Network.output(Network.inside(node, "ss -Hlnt sport = 7001")).isEmpty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Tells whether a node's API shows three nodes with a vote. */
  public boolean seesAllVote(int node) {
    try {
      URLConnection api =
          URI.create("http://" + Network.address(node) + ":15672/api/nodes")
              .toURL()
              .openConnection(Proxy.NO_PROXY);
      api.setReadTimeout(10_000);
      api.setRequestProperty(
          "Authorization",
          "Basic " + Base64.getEncoder().encodeToString((LOGIN + ":" + LOGIN).getBytes(UTF_8)));
      try (InputStream in = api.getInputStream()) {
        return VOTES.matcher(new String(in.readAllBytes(), UTF_8)).results().count()
            == NODES.size();
      }
    } catch (IOException notYet) {
      return false;
    }
  }

  /** Returns the errors in the logs. No fault here is a reason for one. */
  public List<String> errors() throws IOException {
    List<String> errors = new ArrayList<>();
    for (int node : NODES) {
      Files.readAllLines(log(node)).stream()
          .filter(ERROR.asPredicate())
          .forEach(line -> errors.add("n" + node + " logged: " + line));
    }
    return errors;
  }

  private Process process(int node) {
    return requireNonNull(processes.get(node));
  }

  private Path data(int node) {
    return work.resolve("n" + node);
  }

  private Path log(int node) {
    return work.resolve("n" + node + ".log");
  }
}
