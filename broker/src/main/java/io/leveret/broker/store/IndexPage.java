package io.leveret.broker.store;

import java.util.Arrays;

/** A sorted run of index entries in one primitive array, which {@link PageCache} may take away. */
final class IndexPage {
  static final int MAX_ENTRIES = 1024;
  static final int STRIDE = 4;
  static final long[] UNLOADED = {};
  private static final int FIRST_ENTRIES = 8;
  private static final long REMOVED = 0;

  /** No key of this page is lower, and no key of the page before it is as high. */
  final long floor;

  long[] cells = new long[FIRST_ENTRIES * STRIDE];

  /** Entries in use, counting removed ones, which keep their keys so that searches still work. */
  int size;

  int live;

  /** No key of this page is higher. It is known while the page is unloaded. */
  long ceiling = Long.MIN_VALUE;

  /** Its place in the scratch file, or -1. */
  int slot = -1;

  /** Whether it differs from its copy in the scratch file. */
  boolean dirty = true;

  /** The heap that the cache has counted for it. */
  int countedBytes;

  IndexPage(long floor) {
    this.floor = floor;
  }

  /** Returns the position of the first entry whose key is at least the one given. */
  int search(long key) {
    if (size == 0 || key > key(size - 1)) {
      return size;
    }
    long dense = key - key(0); // Keys mostly count up by one.
    if (dense >= 0 && dense < size && key((int) dense) == key) {
      return (int) dense;
    }
    int low = 0;
    for (int high = size - 1; low < high; ) {
      int middle = (low + high) >>> 1;
      if (key(middle) < key) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  long key(int at) {
    return cells[at * STRIDE];
  }

  boolean has(int at, long key) {
    return at < size && key(at) == key;
  }

  boolean isLive(int at) {
    return cells[at * STRIDE + 1] != REMOVED;
  }

  IndexEntry get(int at) {
    int cell = at * STRIDE;
    long sizes = cells[cell + 2];
    long rest = cells[cell + 3];
    return new IndexEntry(
        cells[cell],
        cells[cell + 1],
        (int) (sizes >>> 32),
        (int) sizes,
        (int) (rest >>> 32),
        (int) rest);
  }

  void set(int at, IndexEntry entry) {
    live += isLive(at) ? 0 : 1;
    ceiling = Math.max(ceiling, entry.key());
    int cell = at * STRIDE;
    cells[cell] = entry.key();
    cells[cell + 1] = entry.location();
    cells[cell + 2] = (long) entry.recordBytes() << 32 | entry.bodyBytes();
    cells[cell + 3] = (long) entry.sharers() << 32 | Integer.toUnsignedLong(entry.state());
    dirty = true;
  }

  void remove(int at) {
    cells[at * STRIDE + 1] = REMOVED;
    live--;
    dirty = true;
  }

  /** Opens a gap for {@link #set}. The page must not be full. */
  void open(int at) {
    if (size * STRIDE == cells.length) {
      cells = Arrays.copyOf(cells, Math.min(2 * size, MAX_ENTRIES) * STRIDE);
    }
    System.arraycopy(cells, at * STRIDE, cells, (at + 1) * STRIDE, (size++ - at) * STRIDE);
    cells[at * STRIDE + 1] = REMOVED;
  }

  /** Moves the live entries from a position on into a new page, whose floor is given. */
  IndexPage splitAt(int from, long floorAbove) {
    IndexPage above = new IndexPage(floorAbove);
    for (int at = from; at < size; at++) {
      if (isLive(at)) {
        above.open(above.size);
        above.set(above.size - 1, get(at));
        remove(at);
      }
    }
    size = from;
    dirty = true;
    return above;
  }
}
