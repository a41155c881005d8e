package io.leveret.broker.store;

import io.leveret.broker.store.disk.Disk;
import io.leveret.broker.store.disk.DiskFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/** The journal's files: which exist, which are open, and the spares kept for reuse. */
final class Segments implements Closeable {
  private static final String SPARE_PREFIX = "spare-";
  private static final String NEW_FILE = SPARE_PREFIX + "new";
  private static final int MAX_SPARES = 2;
  private static final int MAX_OPEN = 16;

  private final Disk disk;
  private final JournalOptions options;
  private final List<Segment> all = new ArrayList<>();
  private final Deque<String> spares = new ArrayDeque<>();
  private final Map<Segment, DiskFile> open = new LinkedHashMap<>(MAX_OPEN, 1, true);

  Segments(Disk disk, JournalOptions options) {
    this.disk = disk;
    this.options = options;
  }

  /** Reads every header, and checks that no segment is missing between two others. */
  void discover(ByteBuffer scratch) throws IOException {
    disk.sync(); // A killed process may have left a rename that a power cut could still undo.

    for (String name : new TreeSet<>(disk.list())) {
      if (name.startsWith(SPARE_PREFIX)) {
        spares.add(name);
      } else if (Segment.isName(name)) {
        try (DiskFile file = disk.open(name)) {
          add(
              name,
              new Segment(SegmentHeader.read(file, disk.describe(name), scratch), file.size()));
        }
      }
    }
    if (all.isEmpty() && spares.stream().anyMatch(spare -> !spare.equals(NEW_FILE))) {
      throw UnreadableJournalException.damaged(
          disk.describe("journal-*.seg"), 0, "every segment is missing");
    }
  }

  private void add(String name, Segment segment) throws IOException {
    if (!segment.name().equals(name)) {
      throw UnreadableJournalException.damaged(
          disk.describe(name), 0, "it holds " + segment.name());
    }
    if (!all.isEmpty()) {
      if (newest().id() + 1 != segment.id()) {
        throw missing(newest().id() + 1);
      }
      newest().length = segment.header.previousLength();
    }
    all.add(segment);
  }

  List<Segment> all() {
    return all;
  }

  Segment oldest() {
    return all.get(0);
  }

  Segment newest() {
    return all.get(all.size() - 1);
  }

  Segment at(long location) {
    return all.get((int) (Segment.idAt(location) - oldest().id()));
  }

  /** Returns the open file. Only the newest segment's stays open across other calls here. */
  DiskFile file(Segment segment) throws IOException {
    DiskFile file = open.get(segment);
    if (file == null) {
      if (open.size() == MAX_OPEN) {
        close(open.keySet().stream().filter(idle -> idle != newest()).findFirst().orElseThrow());
      }
      file = disk.open(segment.name());
      open.put(segment, file);
    }
    return file;
  }

  /** Starts a segment after the newest, all of which must be synced. */
  Segment create(long crashedThrough) throws IOException {
    long id = all.isEmpty() ? 1 : newest().id() + 1;
    long previousLength = all.isEmpty() ? 0 : newest().length;
    SegmentHeader header =
        new SegmentHeader(id, options.salts().nextInt(), previousLength, crashedThrough);
    // Overwriting a file's blocks syncs several times faster than allocating new ones.
    String spare = spares.isEmpty() ? NEW_FILE : spares.remove();
    Segment segment;
    try (DiskFile file = disk.open(spare)) {
      file.write(header.encode(), 0);
      file.sync();
      segment = new Segment(header, file.size());
    }
    disk.rename(spare, segment.name());
    disk.sync();
    all.add(segment);
    return segment;
  }

  /** Deletes or recycles the oldest segment. What made it unused must be synced. */
  void dropOldest(boolean mayKeepSpare) throws IOException {
    Segment segment = all.remove(0);
    close(segment);
    boolean usualSize = segment.fileBytes <= 2L * options.segmentBytes();
    if (mayKeepSpare && usualSize && spares.size() < MAX_SPARES) {
      String spare = SPARE_PREFIX + segment.id();
      disk.rename(segment.name(), spare);
      spares.add(spare);
    } else {
      disk.delete(segment.name());
    }
    disk.sync(); // Or a later segment could vanish while this one comes back.
  }

  void dropSpares() throws IOException {
    while (!spares.isEmpty()) {
      disk.delete(spares.remove());
    }
  }

  UnreadableJournalException missing(long id) {
    return UnreadableJournalException.damaged(
        disk.describe(Segment.name(id)), 0, "the file is missing");
  }

  UnreadableJournalException damaged(Segment segment, long offset, String what) {
    return UnreadableJournalException.damaged(disk.describe(segment.name()), offset, what);
  }

  private void close(Segment segment) throws IOException {
    DiskFile file = open.remove(segment);
    if (file != null) {
      file.close();
    }
  }

  @Override
  public void close() throws IOException {
    for (Segment segment : List.copyOf(open.keySet())) {
      close(segment);
    }
  }
}
