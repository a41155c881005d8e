package io.leveret.bench.scale;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.bench.load.Flow;
import io.leveret.bench.load.Shape;
import io.leveret.bench.load.Timing;
import io.leveret.bench.wire.Wire;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;

/**
 * Measures the queue list and an open console among 10,000 queues: {@code ConsoleCost BROKER_JAR
 * [ROUNDS]}.
 */
public final class ConsoleCost {
  private static final int QUEUES = 10_000;
  private static final int PAGES_TIMED = 20;
  private static final String DEEPEST = "queues?page=1&sort=messages&sort_reverse=true&page_size=";

  /** What the overview, the console's costliest page, asks for every two seconds. */
  private static final List<String> REFRESH =
      List.of("health/checks/alarms", "overview", "history", "nodes", DEEPEST + 8);

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Standalone broker;
  private final String address;

  private ConsoleCost(Standalone broker) throws IOException {
    this.broker = broker;
    this.address = broker.readConsoleAddress();
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    try (Standalone broker = new Standalone(args[0], "512m");
        Wire admin = new Wire(broker.target)) {
      for (int q = 0; q < QUEUES; q++) {
        admin.declareQueue("q" + q, Map.of());
      }
      ConsoleCost run = new ConsoleCost(broker);
      run.pages("a page of 100 by name", "queues?page=50&page_size=100");
      run.pages("a page of 100 by depth", DEEPEST + 100);
      run.throughput(args.length > 1 ? Integer.parseInt(args[1]) : 7);
    }
  }

  private void pages(String what, String path) {
    double[] ms = new double[PAGES_TIMED];
    for (int i = 0; i < ms.length; i++) {
      long startNs = System.nanoTime();
      get(path);
      ms[i] = (System.nanoTime() - startNs) / 1e6;
    }
    System.out.printf(Locale.ROOT, "%s, ms: first %.0f, median %.0f%n", what, ms[0], median(ms));
  }

  /** Takes turns, so that a drift in the machine meets both alike. */
  private void throughput(int rounds) throws IOException, InterruptedException {
    double[] closed = new double[rounds];
    double[] open = new double[rounds];
    flow();
    for (int round = 0; round < rounds; round++) {
      closed[round] = flow();
      ScheduledExecutorService tab = Executors.newSingleThreadScheduledExecutor();
      try {
        ScheduledFuture<?> polling =
            tab.scheduleAtFixedRate(() -> REFRESH.forEach(this::get), 0, 2, TimeUnit.SECONDS);
        open[round] = flow();
        if (polling.isDone()) {
          throw new IOException("the console's requests failed");
        }
      } finally {
        tab.shutdown();
      }
    }
    System.out.printf(
        Locale.ROOT,
        "messages/s, median of %d: console closed %.0f, open %.0f, a cost of %.1f%%%n",
        rounds,
        median(closed),
        median(open),
        100 * (1 - median(open) / median(closed)));
  }

  private double flow() throws IOException, InterruptedException {
    try (Flow flow = new Flow(broker.target, new Shape(1024).ackEvery(1), "flow")) {
      return flow.steady(new Timing(1_000, 1, 4_000))[0];
    }
  }

  private void get(String path) {
    String login = Base64.getEncoder().encodeToString("guest:guest".getBytes(UTF_8));
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(address + "/api/" + path))
            .header("authorization", "Basic " + login)
            .build();
    int status =
        client.sendAsync(request, HttpResponse.BodyHandlers.discarding()).join().statusCode();
    if (status != 200) {
      throw new IllegalStateException(path + " answered " + status);
    }
  }

  private static double median(double[] values) {
    return Arrays.stream(values).sorted().toArray()[values.length / 2];
  }
}
