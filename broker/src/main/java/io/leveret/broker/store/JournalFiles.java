package io.leveret.broker.store;

import io.leveret.broker.store.disk.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Collectors;

/** The journal's parts, wired together over one folder. For one thread at a time. */
final class JournalFiles implements Closeable {
  private static final int MAX_READ_BYTES = 1 << 20;

  final Index index;
  final Appender appender;
  final MessageLoader loader;
  final Compactor compactor;
  private final Segments segments;
  private final PageCache pages;

  /** Recovers what the folder holds. */
  JournalFiles(Disk disk, JournalOptions options) throws IOException {
    segments = new Segments(disk, options);
    pages = new PageCache(disk, options.indexBytes());
    index = new Index(segments, pages);
    int readBytes = Math.min(MAX_READ_BYTES, options.segmentBytes() / 4);
    RecordReader reader = new RecordReader(segments, readBytes);
    try {
      // It has a reader of its own, whose window may hold bytes beyond a torn tail.
      long crashedThrough =
          new Recovery(segments, new RecordReader(segments, readBytes), index).run();
      index.endRecovery();
      pages.deleteLeftover();
      appender = new Appender(segments, index, options.segmentBytes(), crashedThrough);
    } catch (IOException | RuntimeException e) {
      try (segments;
          pages) {
        throw e;
      }
    }
    loader = new MessageLoader(segments, index, reader);
    compactor = new Compactor(segments, index, appender, reader, options.segmentBytes());
  }

  Map<String, Long> lengths() {
    return segments.all().stream()
        .collect(Collectors.toMap(Segment::name, segment -> segment.length));
  }

  @Override
  public void close() throws IOException {
    try (pages) {
      segments.close();
    }
  }
}
