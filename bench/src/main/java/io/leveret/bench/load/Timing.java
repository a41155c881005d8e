package io.leveret.bench.load;

/** How long a workload warms up, and how it is then measured. */
public record Timing(long warmUpMs, int slices, long sliceMs) {
  /** Reads {@code WARMUP}, {@code SLICES} and {@code SLICE}; the times are seconds. */
  public static Timing fromEnvironment() {
    return new Timing(
        1000 * number("WARMUP", 3), (int) number("SLICES", 3), 1000 * number("SLICE", 2));
  }

  private static long number(String variable, int byDefault) {
    return Long.parseLong(System.getenv().getOrDefault(variable, "" + byDefault));
  }
}
