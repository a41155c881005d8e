package io.leveret.bench.soak;

import io.leveret.bench.soak.judge.Gauge;
import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Measures the server's JVM from outside. */
final class Probe {
  private static final double KIB = 1024;

  private final String pid;
  private final Path work;
  private final Path commands;
  private final FileStore disk;
  private int samples;

  Probe(String pid, Path work, Path data) throws IOException {
    this.pid = pid;
    this.work = work;
    this.disk = Files.getFileStore(data);
    // Cleaners run after the first collection, and the histogram's own frees what they held.
    this.commands =
        Files.writeString(
            work.resolve("jcmd"),
            """
            GC.run
            GC.class_histogram
            VM.native_memory summary
            VM.class_hierarchy io.leveret.broker.Broker
            """);
  }

  Map<Gauge, Double> sample() throws IOException, InterruptedException {
    String report = jcmd(work.resolve("sample-%03d.txt".formatted(++samples)));
    Map<Gauge, Double> sample = new EnumMap<>(Gauge.class);
    sample.put(Gauge.HEAP_MIB, number(report, "\nTotal +\\d+ +(\\d+)") / KIB / KIB);
    // Unlike the JVM's buffer pool, this also counts what Netty takes through Unsafe.
    sample.put(Gauge.DIRECT_MIB, number(report, "Other \\(reserved=(\\d+)KB") / KIB);
    sample.put(Gauge.METASPACE_MIB, number(report, "(?s)Metadata:.*?used=(\\d+)KB") / KIB);
    sample.put(Gauge.THREADS, count("task"));
    sample.put(Gauge.FILES, count("fd"));
    sample.put(Gauge.DISK_MIB, (disk.getTotalSpace() - disk.getUsableSpace()) / KIB / KIB);
    sample.put(
        Gauge.LOADERS,
        (double) report.lines().filter(line -> line.contains("io.leveret.broker.Broker/")).count());
    return sample;
  }

  private String jcmd(Path report) throws IOException, InterruptedException {
    String jcmd = System.getProperty("java.home") + "/bin/jcmd";
    Process process =
        new ProcessBuilder(jcmd, pid, "-f", commands.toString())
            .redirectErrorStream(true)
            .redirectOutput(report.toFile())
            .start();
    if (!process.waitFor(2, TimeUnit.MINUTES) || process.exitValue() != 0) {
      process.destroy();
      throw new IOException("jcmd failed: see " + report);
    }
    return Files.readString(report);
  }

  private static double number(String report, String pattern) throws IOException {
    Matcher matcher = Pattern.compile(pattern).matcher(report);
    if (!matcher.find()) {
      throw new IOException("jcmd printed nothing like " + pattern);
    }
    return Long.parseLong(matcher.group(1));
  }

  private double count(String folder) throws IOException {
    try (Stream<Path> entries = Files.list(Path.of("/proc", pid, folder))) {
      return (double) entries.count();
    }
  }
}
