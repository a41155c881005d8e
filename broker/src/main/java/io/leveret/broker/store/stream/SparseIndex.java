package io.leveret.broker.store.stream;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where some of a segment's chunks start. It can be rebuilt, so its file is never synced. */
final class SparseIndex {
  /** The least distance between two marks, and so about the most that a seek steps over. */
  private static final int SPACING_BYTES = 32 << 10;

  private static final int MARK_BYTES = 3 * Long.BYTES;

  /**
   * A chunk's start.
   *
   * @param earlierTimeMs no message before it is later than this
   */
  record Mark(long offset, long earlierTimeMs, long position) {}

  private final List<Mark> marks = new ArrayList<>();

  /** Returns the index in a file's bytes, or null if they are not a whole one for this segment. */
  static @Nullable SparseIndex decode(ByteBuffer in, Mark start, long segmentBytes) {
    int end = in.limit() - Integer.BYTES;
    if (end < MARK_BYTES || end % MARK_BYTES != 0 || in.getInt(end) != Chunk.checksum(in, 0, end)) {
      return null;
    }
    SparseIndex index = new SparseIndex();
    while (in.position() < end) {
      Mark mark = new Mark(in.getLong(), in.getLong(), in.getLong());
      if (mark.position < start.position || mark.position >= segmentBytes) {
        return null;
      }
      index.marks.add(mark);
    }
    Mark first = index.marks.get(0);
    return first.offset == start.offset && first.position == start.position ? index : null;
  }

  ByteBuffer encode() {
    ByteBuffer out = ByteBuffer.allocate(marks.size() * MARK_BYTES + Integer.BYTES);
    marks.forEach(
        mark -> out.putLong(mark.offset).putLong(mark.earlierTimeMs).putLong(mark.position));
    return out.putInt(Chunk.checksum(out, 0, out.position())).flip();
  }

  void offer(Mark mark) {
    if (marks.isEmpty() || mark.position - marks.get(marks.size() - 1).position >= SPACING_BYTES) {
      marks.add(mark);
    }
  }

  /** Returns the last mark before which all is too early by offset, or all by time. */
  Mark before(long offset, long timeMs) {
    int low = 0;
    for (int high = marks.size() - 1; low < high; ) {
      int middle = (low + high + 1) >>> 1;
      if (marks.get(middle).offset <= offset || marks.get(middle).earlierTimeMs < timeMs) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return marks.get(low);
  }
}
