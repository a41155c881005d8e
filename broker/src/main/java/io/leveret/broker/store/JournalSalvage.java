package io.leveret.broker.store;

import static java.util.Objects.requireNonNull;

import io.leveret.broker.store.disk.DamagedFile;
import io.leveret.broker.store.disk.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Copies the valid records of a damaged journal into a new one. Of an atomic group that is not
 * whole, it keeps what adds and drops what removes, so a doubt ends in a duplicate and not a loss.
 */
public final class JournalSalvage {
  private final Disk from;
  private final Consumer<String> report;
  private final NavigableMap<Long, Source> sources = new TreeMap<>();
  private final List<Change> group = new ArrayList<>();
  private boolean groupIsWhole = true;
  private long oldestNeeded = 1;
  private long newestNeeded;
  private boolean lostRecords;

  private record Source(String name, @Nullable SegmentHeader header) {}

  /**
   * Reads the segments' headers.
   *
   * @param report takes a line for each piece of damage
   * @throws UnreadableJournalException if the journal is of a newer format
   */
  public JournalSalvage(Disk from, Consumer<String> report) throws IOException {
    this.from = from;
    this.report = report;
    for (String name : from.list().stream().filter(Segment::isName).sorted().toList()) {
      try (DamagedFile file = new DamagedFile(from, name)) {
        SegmentHeader header =
            SegmentHeader.decode(file.at(0, SegmentHeader.BYTES), from.describe(name));
        long id = header != null ? header.id() : Long.parseLong(name.replaceAll("\\D", ""));
        if (name.equals(Segment.name(id)) || !sources.containsKey(id)) {
          sources.put(id, new Source(name, header));
        }
      }
    }
  }

  public boolean findsNoSegments() {
    return sources.isEmpty();
  }

  /** Fills an empty folder, and tells whether any records were lost. */
  public boolean copyTo(Disk to, JournalOptions options) throws IOException {
    // It is left as a crash leaves it, so that every message counts as redelivered.
    try (JournalFiles files = new JournalFiles(to, options)) {
      files.appender.begin();
      for (long id : sources.keySet()) {
        Long previous = sources.lowerKey(id);
        reportMissing(previous == null ? id : previous + 1, id - 1);
        copy(id, files.appender);
      }
      files.appender.sync();
    }
    if (sources.isEmpty()) {
      lose("Every segment of the journal is missing.");
    } else {
      reportMissing(oldestNeeded, sources.firstKey() - 1);
      reportMissing(sources.lastKey() + 1, newestNeeded);
    }
    return lostRecords;
  }

  private void copy(long id, Appender appender) throws IOException {
    Source source = requireNonNull(sources.get(id));
    Source next = sources.get(id + 1);
    try (DamagedFile file = new DamagedFile(from, source.name)) {
      DamagedSegment segment = new DamagedSegment(file, source.header);
      long end =
          next != null && next.header != null ? next.header.previousLength() : segment.findEnd();
      if (source.header == null) {
        report.accept(source.name + ": its header is damaged.");
        lostRecords |= end == SegmentHeader.BYTES;
      }
      for (long offset = SegmentHeader.BYTES; offset < end; ) {
        ByteBuffer record = segment.recordAt(offset);
        if (record != null) {
          offset += RecordType.FRAME_BYTES + record.remaining();
          take(record, appender);
        } else {
          long start = offset;
          do {
            offset = offset < file.size() ? offset + 1 : end;
          } while (offset < end && segment.recordAt(offset) == null);
          lose(
              "%s: the records in %d bytes at offset %d are lost."
                  .formatted(source.name, offset - start, start));
          groupIsWhole = false;
        }
      }
    }
    endGroup(appender); // No group spans two segments.
  }

  private void take(ByteBuffer record, Appender appender) throws IOException {
    byte first = record.get();
    RecordType type = requireNonNull(RecordType.of(first));
    switch (type) {
      case MESSAGE, REMOVE, UPDATE, DEFINE, UNDEFINE -> {
        if (type != RecordType.MESSAGE || new MessageRecord.View(record).durable()) {
          group.add(new Change.Encoded(type, record));
        }
      }
      case TRIMMED -> oldestNeeded = record.getLong();
      case CONTINUED -> newestNeeded = record.getLong();
      case SYNCED, CLOSED -> {}
    }
    if ((first & RecordType.MORE_FOLLOWS) == 0) {
      endGroup(appender);
    }
  }

  private void endGroup(Appender appender) throws IOException {
    if (!groupIsWhole) {
      group.removeIf(
          change -> change.type() == RecordType.REMOVE || change.type() == RecordType.UNDEFINE);
    }
    appender.append(group);
    group.clear();
    groupIsWhole = true;
  }

  private void reportMissing(long first, long last) {
    if (first == last) {
      lose(Segment.name(first) + " is missing.");
    } else if (first < last) {
      lose(Segment.name(first) + " to " + Segment.name(last) + " are missing.");
    }
  }

  private void lose(String what) {
    lostRecords = true;
    report.accept(what);
  }
}
