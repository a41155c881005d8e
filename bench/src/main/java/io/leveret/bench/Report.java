package io.leveret.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns lines of workload, broker and value into a table and a chart: {@code Report RESULTS.tsv
 * TABLE.md CHART.svg}. A workload whose name ends in {@code -us} is a latency; the rest are rates.
 * The value {@code failed} marks a run that did not finish.
 */
public final class Report {
  private static final String OURS = "leveret";
  private static final int ROW_PIXELS = 19;
  private static final int AXIS_X = 350;
  private static final double PIXELS_PER_DOUBLING = 60;

  private record Row(String workload, Map<String, List<Double>> values) {
    double ratio() {
      boolean latency = workload.endsWith("-us");
      double ours = median(values.getOrDefault(OURS, List.of(Double.NaN)));
      return values.entrySet().stream()
          .filter(peer -> !peer.getKey().equals(OURS))
          .mapToDouble(
              peer -> latency ? median(peer.getValue()) / ours : ours / median(peer.getValue()))
          .filter(lead -> !Double.isNaN(lead))
          .min()
          .orElse(Double.NaN);
    }
  }

  private Report() {}

  public static void main(String[] args) throws IOException {
    Map<String, Row> rows = new LinkedHashMap<>();
    for (String line : Files.readAllLines(Path.of(args[0]))) {
      String[] cells = line.split("\t", -1);
      rows.computeIfAbsent(cells[0], name -> new Row(name, new LinkedHashMap<>()))
          .values
          .computeIfAbsent(cells[1], broker -> new ArrayList<>())
          .add(cells[2].equals("failed") ? Double.NaN : Double.parseDouble(cells[2]));
    }
    Files.writeString(Path.of(args[1]), table(rows.values()));
    Files.writeString(Path.of(args[2]), chart(rows.values()));
  }

  private static String table(Collection<Row> rows) {
    StringBuilder table = new StringBuilder();
    List<String> brokers = List.of();
    for (Row row : rows) {
      if (!brokers.containsAll(row.values.keySet())) {
        brokers = List.copyOf(row.values.keySet());
        table
            .append("\n| Workload | ")
            .append(String.join(" | ", brokers))
            .append(" | Leveret's lead |\n");
        table.append("|---|").append("--:|".repeat(brokers.size() + 1)).append('\n');
      }
      table.append("| ").append(row.workload);
      brokers.forEach(broker -> table.append(" | ").append(cell(row.values.get(broker))));
      table.append(Double.isNaN(row.ratio()) ? " | |\n" : format(" | **%.1fx** |\n", row.ratio()));
    }
    return table.toString();
  }

  /** Gives the median, and half the range as a share of it. */
  private static String cell(@Nullable List<Double> values) {
    if (values == null) {
      return "";
    }
    return values.contains(Double.NaN)
        ? "did not finish"
        : format(
            "%,.0f ±%.0f%%",
            median(values),
            50 * (Collections.max(values) - Collections.min(values)) / median(values));
  }

  private static String chart(Collection<Row> rows) {
    int bottom = 40 + ROW_PIXELS * rows.size();
    StringBuilder svg =
        new StringBuilder(
            format(
"""
<svg xmlns='http://www.w3.org/2000/svg' width='860' height='%d' font-family='sans-serif' font-size='12'>
<rect width='100%%' height='100%%' fill='white'/>
<text x='10' y='20' font-size='14' font-weight='bold'>Leveret's lead over the best peer (log scale)</text>
""",
                bottom + 30));
    for (int times = 1; times <= 128; times *= 2) {
      svg.append(
          format(
              "<path d='M%1$.0f 34V%2$d' stroke='#ccc'/><text x='%1$.0f' y='%3$d' text-anchor='middle'>%4$dx</text>\n",
              x(times), bottom, bottom + 16, times));
    }
    int y = 40;
    for (Row row : rows.stream().filter(each -> !Double.isNaN(each.ratio())).toList()) {
      double end = x(row.ratio());
      svg.append(format("<text x='280' y='%d' text-anchor='end'>%s</text>", y + 11, row.workload));
      svg.append(
          format(
              "<rect x='%.0f' y='%d' width='%.0f' height='14' fill='%s'/>",
              Math.min(AXIS_X, end),
              y,
              Math.abs(end - AXIS_X),
              row.ratio() < 1 ? "#c0392b" : "#2a7f62"));
      svg.append(
          format(
              "<text x='%.0f' y='%d'>%.1fx</text>\n",
              Math.max(AXIS_X, end) + 5, y + 11, row.ratio()));
      y += ROW_PIXELS;
    }
    return svg.append("</svg>\n").toString();
  }

  private static double x(double ratio) {
    return AXIS_X + PIXELS_PER_DOUBLING * Math.log(ratio) / Math.log(2);
  }

  private static double median(List<Double> values) {
    return values.contains(Double.NaN)
        ? Double.NaN
        : values.stream().sorted().skip(values.size() / 2).findFirst().orElseThrow();
  }

  @SuppressWarnings(
      "AnnotateFormatMethod") // That annotation would be this module's only dependency.
  private static String format(String template, Object... values) {
    return String.format(Locale.ROOT, template, values);
  }
}
