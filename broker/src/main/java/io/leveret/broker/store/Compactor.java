package io.leveret.broker.store;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;

/**
 * Makes disk use follow live data. Segments go oldest first, because a newer one may hold the
 * removals that keep an older one's messages dead. When garbage passes half, the oldest segment's
 * live records are copied forward, a slice at a time, between the journal's other work.
 */
final class Compactor {
  private final Segments segments;
  private final Index index;
  private final Appender appender;
  private final RecordReader reader;
  private final int segmentBytes;

  /** How far the oldest segment has been copied, or 0 if that has not begun. */
  private long copiedTo;

  boolean reusesFiles = true;
  private long seenAppendedBytes;
  private long nextSurveyAt;

  Compactor(
      Segments segments, Index index, Appender appender, RecordReader reader, int segmentBytes) {
    this.segments = segments;
    this.index = index;
    this.appender = appender;
    this.reader = reader;
    this.segmentBytes = segmentBytes;
  }

  /**
   * Does a slice of work, and tells whether there may be more.
   *
   * @param idle whether there is time to look for work, which takes a pass over all segments
   */
  boolean step(boolean idle, boolean shortOfSpace) throws IOException {
    if (shortOfSpace) {
      segments.dropSpares();
    }
    // Outpaces the writers, or garbage would grow without bound.
    long sliceBytes =
        Math.max(reader.capacity(), 3 * (appender.appendedBytes() - seenAppendedBytes));
    boolean worked = false;
    while (sliceBytes > 0 && isOldestDue(idle, shortOfSpace)) {
      Segment oldest = segments.oldest();
      if (oldest == segments.newest()) {
        appender.roll();
      }
      long from = copiedTo;
      copyForward(oldest, sliceBytes);
      sliceBytes -= Math.max(reader.capacity(), copiedTo - from);
      if (oldest.isUnused()) {
        drop(oldest, shortOfSpace);
      }
      worked = true;
    }
    seenAppendedBytes = appender.appendedBytes();
    return worked;
  }

  private boolean isOldestDue(boolean idle, boolean shortOfSpace) {
    Segment oldest = segments.oldest();
    // Acks take space too, so a disk that is nearly full cannot wait for garbage to add up.
    boolean bargain = shortOfSpace && oldest.liveBytes < oldest.fileBytes / 2;
    return (oldest != segments.newest() && (oldest.isUnused() || copiedTo > 0 || bargain))
        || isWasteful(idle, shortOfSpace);
  }

  private void drop(Segment oldest, boolean shortOfSpace) throws IOException {
    appender.append(List.of(new Change.Marker(RecordType.TRIMMED, oldest.id() + 1)));
    appender.sync();
    segments.dropOldest(reusesFiles && !shortOfSpace);
    copiedTo = 0;
    nextSurveyAt = 0;
  }

  private boolean isWasteful(boolean idle, boolean shortOfSpace) {
    if (!idle && appender.appendedBytes() < nextSurveyAt) {
      return false;
    }
    nextSurveyAt = appender.appendedBytes() + segmentBytes / 8;
    long live = 0;
    long garbage = 0;
    for (Segment segment : segments.all()) {
      if (segment != segments.newest()) {
        live += segment.liveBytes;
        // Each start leaves a segment; the floor keeps small ones from piling up.
        garbage += Math.max(segment.fileBytes, segmentBytes / 8) - segment.liveBytes;
      } else if (shortOfSpace) {
        // The alarm holds back the messages that would fill it, so it cannot wait to be sealed.
        live += segment.liveBytes;
        garbage += segment.fileBytes - segment.liveBytes;
      }
    }
    return garbage
        > (shortOfSpace ? segmentBytes / 8 + live / 8 : Math.max(2L * segmentBytes, live));
  }

  private void copyForward(Segment segment, long sliceBytes) throws IOException {
    copiedTo = Math.max(copiedTo, SegmentHeader.BYTES);
    if (segment.liveDefinitions > 0) {
      for (Map.Entry<String, byte[]> definition :
          index.definitionsThrough(segment.id()).entrySet()) {
        appender.append(List.of(new Change.Definition(definition.getKey(), definition.getValue())));
      }
    }
    for (long stop = copiedTo + sliceBytes; segment.liveMessages > 0 && copiedTo < stop; ) {
      ByteBuffer record = reader.read(segment, copiedTo, stop);
      long location = segment.location(copiedTo);
      copiedTo += RecordType.FRAME_BYTES + record.remaining();
      if (RecordType.of(record.get()) == RecordType.MESSAGE) {
        copyIfLive(new MessageRecord.View(record), location);
      }
    }
  }

  private void copyIfLive(MessageRecord.View old, long location) throws IOException {
    MessageRecord copy = null;
    for (int i = 0; i < old.entryCount(); i++) {
      for (IndexEntry entry : index.range(old.list(i), old.key(i), old.key(i), 1, Long.MAX_VALUE)) {
        if (entry.location() == location) {
          copy = copy == null ? reader.decode(old, location) : copy;
          copy.addTo(
              old.list(i),
              entry.key(),
              MessageRecord.failedAttempts(entry.state()),
              index.isRedelivered(entry));
        }
      }
    }
    if (copy != null) {
      appender.append(List.of(copy));
    }
  }
}
