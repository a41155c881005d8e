package io.leveret.bench.soak.judge;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Compares the first third of some samples with the last, by their medians. */
public record Trend(String name, List<Map<Gauge, Double>> samples) {
  public Trend {
    samples = List.copyOf(samples);
  }

  public List<String> breaches() {
    List<String> found = new ArrayList<>();
    for (Gauge gauge : Gauge.values()) {
      if (late(gauge) - early(gauge) > gauge.slack) {
        found.add(name + ": " + describe(gauge) + ", which is not flat");
      }
    }
    return found;
  }

  private double early(Gauge gauge) {
    return median(gauge, 0);
  }

  private double late(Gauge gauge) {
    return median(gauge, samples.size() - third());
  }

  private int third() {
    return (samples.size() + 2) / 3;
  }

  private double median(Gauge gauge, int from) {
    double[] sorted =
        samples.subList(from, from + third()).stream()
            .mapToDouble(sample -> requireNonNull(sample.get(gauge)))
            .sorted()
            .toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  private String describe(Gauge gauge) {
    return "%s went from %.1f to %.1f".formatted(gauge, early(gauge), late(gauge));
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder(name + ", " + samples.size() + " samples:");
    for (Gauge gauge : Gauge.values()) {
      text.append("\n  ").append(describe(gauge));
    }
    return text.toString();
  }
}
