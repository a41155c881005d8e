package io.leveret.bench;

import io.leveret.bench.load.Timing;
import io.leveret.bench.load.Workloads;
import io.leveret.bench.wire.Target;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Runs the AMQP workloads against brokers in turn: {@code AmqpBench
 * NAME:PORT:TLS_PORT[:HOME_PORT]...}. The variable {@code ONLY} picks workloads by a regular
 * expression.
 */
public final class AmqpBench {
  private AmqpBench() {}

  public static void main(String[] args) throws InterruptedException {
    Pattern only = Pattern.compile(System.getenv().getOrDefault("ONLY", ""));
    boolean failed = false;
    for (Map.Entry<String, Workloads.Workload> workload : Workloads.all().entrySet()) {
      for (String broker : only.matcher(workload.getKey()).find() ? args : new String[0]) {
        Target target = Target.parse(broker);
        try {
          for (double rate :
              workload
                  .getValue()
                  .run(target, "bench-" + System.nanoTime(), Timing.fromEnvironment())) {
            System.out.printf(
                Locale.ROOT, "%s\t%s\t%.0f%n", workload.getKey(), target.name(), rate);
          }
        } catch (IOException e) {
          System.err.println(
              workload.getKey() + " failed on " + target.name() + ": " + e.getMessage());
          failed = true;
        }
      }
    }
    System.exit(failed ? 1 : 0);
  }
}
