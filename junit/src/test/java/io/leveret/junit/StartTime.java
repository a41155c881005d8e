package io.leveret.junit;

import java.io.IOException;
import java.util.Map;

/** Prints what the extension's start costs in a new JVM, and then again. See bench/startup. */
final class StartTime {
  private StartTime() {}

  public static void main(String[] arguments) throws IOException {
    for (String which : new String[] {"cold", "again"}) {
      long cpuMs = cpuMs();
      long startNs = System.nanoTime();
      try (TemporaryBroker broker = TemporaryBroker.start(Map.of(), null)) {
        long wallMs = (System.nanoTime() - startNs) / 1_000_000;
        System.out.printf("%s: %d ms, %d ms of CPU%n", which, wallMs, cpuMs() - cpuMs);
      }
    }
  }

  private static long cpuMs() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis();
  }
}
