package io.leveret.broker.util;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A sorted map from long keys, in short sorted arrays. Adding at the end and taking from the front,
 * which is what queues do, take constant time and allocate next to nothing; any other access is a
 * binary search. For one thread at a time.
 */
public final class SortedLongMap<V> {
  private static final int MAX_CHUNK = 256;

  /** Entries from {@code start} to {@code end}. Only a map's sole chunk is ever empty. */
  private static final class Chunk {
    long[] keys;
    @Nullable Object[] values;
    int start;
    int end;

    Chunk(int capacity) {
      keys = new long[capacity];
      values = new Object[capacity];
    }

    /** Returns the position of the first key that is at least the one given. */
    int search(long key) {
      if (start == end || key <= keys[start]) {
        return start;
      }
      int at = Arrays.binarySearch(keys, start, end, key);
      return at >= 0 ? at : -at - 1;
    }

    void shift(int from, int to, int by) {
      System.arraycopy(keys, from, keys, from + by, to - from);
      System.arraycopy(values, from, values, from + by, to - from);
    }
  }

  private final List<Chunk> chunks = new ArrayList<>(List.of(new Chunk(2)));
  private Chunk head = chunks.get(0);
  private Chunk tail = head;
  private int size;

  public int size() {
    return size;
  }

  public boolean isEmpty() {
    return size == 0;
  }

  public @Nullable V first() {
    return size == 0 ? null : valueAt(head, head.start);
  }

  public @Nullable V last() {
    return size == 0 ? null : valueAt(tail, tail.end - 1);
  }

  /** Returns the value of the lowest key that is at least the one given. */
  public @Nullable V ceiling(long key) {
    Chunk chunk = chunks.get(chunkFor(key));
    int at = chunk.search(key);
    return at == chunk.end ? null : valueAt(chunk, at);
  }

  /** Adds a key that the map does not have. */
  public void add(long key, V value) {
    size++;
    if (tail.end < tail.keys.length && (tail.start == tail.end || key > tail.keys[tail.end - 1])) {
      tail.keys[tail.end] = key;
      tail.values[tail.end++] = value;
    } else {
      insert(key, value);
    }
  }

  private void insert(long key, V value) {
    int index = chunkFor(key);
    Chunk chunk = chunks.get(index);
    int at = chunk.search(key);
    if (chunk.start > 0 && at < chunk.end) {
      chunk.shift(chunk.start--, at--, -1);
    } else if (chunk.end < chunk.keys.length) {
      chunk.shift(at, chunk.end++, 1);
    } else {
      if (chunk.keys.length == MAX_CHUNK && at == chunk.end) {
        tail = new Chunk(MAX_CHUNK);
        chunks.add(tail);
      } else {
        makeRoom(index, chunk);
      }
      size--;
      add(key, value);
      return;
    }
    chunk.keys[at] = key;
    chunk.values[at] = value;
  }

  private void makeRoom(int index, Chunk chunk) {
    if (chunk.keys.length < MAX_CHUNK) {
      chunk.keys = Arrays.copyOf(chunk.keys, 2 * chunk.end);
      chunk.values = Arrays.copyOf(chunk.values, 2 * chunk.end);
      return;
    }
    Chunk upper = new Chunk(MAX_CHUNK);
    upper.end = MAX_CHUNK / 2;
    chunk.end = MAX_CHUNK / 2;
    System.arraycopy(chunk.keys, chunk.end, upper.keys, 0, upper.end);
    System.arraycopy(chunk.values, chunk.end, upper.values, 0, upper.end);
    Arrays.fill(chunk.values, chunk.end, MAX_CHUNK, null);
    chunks.add(index + 1, upper);
    tail = chunks.get(chunks.size() - 1);
  }

  public @Nullable V remove(long key) {
    if (size > 0 && head.keys[head.start] == key) {
      return removeAt(0, head, head.start);
    }
    int index = chunkFor(key);
    Chunk chunk = chunks.get(index);
    int at = chunk.search(key);
    return at < chunk.end && chunk.keys[at] == key ? removeAt(index, chunk, at) : null;
  }

  public @Nullable V pollFirst() {
    return size == 0 ? null : removeAt(0, head, head.start);
  }

  private V removeAt(int index, Chunk chunk, int at) {
    V value = valueAt(chunk, at);
    if (at == chunk.end - 1) {
      chunk.values[--chunk.end] = null;
    } else {
      if (at > chunk.start) {
        chunk.shift(chunk.start, at, 1);
      }
      chunk.values[chunk.start++] = null;
    }
    if (--size == 0) {
      chunk.start = 0;
      chunk.end = 0;
    } else if (chunk.start == chunk.end) {
      chunks.remove(index);
      head = chunks.get(0);
      tail = chunks.get(chunks.size() - 1);
    }
    return value;
  }

  /** Visits the values in order. The visitor must not change the map. */
  public void forEach(Consumer<? super V> visitor) {
    for (Chunk chunk : chunks) {
      for (int at = chunk.start; at < chunk.end; at++) {
        visitor.accept(valueAt(chunk, at));
      }
    }
  }

  /** Returns the first chunk whose last key is at least the one given, or else the last chunk. */
  private int chunkFor(long key) {
    int low = 0;
    for (int high = chunks.size() - 1; low < high; ) {
      int middle = (low + high) >>> 1;
      Chunk chunk = chunks.get(middle);
      if (chunk.keys[chunk.end - 1] < key) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  @SuppressWarnings("unchecked") // Only add puts values in.
  private V valueAt(Chunk chunk, int at) {
    return (V) requireNonNull(chunk.values[at]);
  }
}
