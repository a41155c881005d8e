package io.leveret.bench.soak.judge;

/** What is measured, and how far it may rise and still count as flat. */
public enum Gauge {
  HEAP_MIB(4),
  DIRECT_MIB(4),
  /** One more copy of the broker's classes. */
  METASPACE_MIB(8),
  /** The server's pools grow and shrink by themselves. */
  THREADS(16),
  FILES(12),
  /** Two journal segments. */
  DISK_MIB(64),
  /** Copies of the broker's classes. A thread of the server's may keep an old one. */
  LOADERS(1);

  final double slack;

  Gauge(double slack) {
    this.slack = slack;
  }
}
