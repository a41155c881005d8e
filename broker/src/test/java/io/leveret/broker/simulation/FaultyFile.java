package io.leveret.broker.simulation;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * One file of a {@link FaultyDisk}: what readers see, what is on the platter, and the writes
 * between.
 */
final class FaultyFile {
  /** Far smaller than a real one, so that small records tear too. */
  private static final int SECTOR_BYTES = 32;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Write(byte[] bytes, int position) {}

  private final List<Write> unsynced = new ArrayList<>();
  private byte[] cached;
  private byte[] stored;

  FaultyFile(byte[] bytes) {
    cached = bytes.clone();
    stored = bytes.clone();
  }

  int size() {
    return cached.length;
  }

  byte[] bytes() {
    return cached.clone();
  }

  void read(ByteBuffer into, int position) {
    if (position < cached.length) {
      into.put(cached, position, Math.min(into.remaining(), cached.length - position));
    }
  }

  void write(byte[] bytes, int position) {
    if (bytes.length > 0) {
      Write write = new Write(bytes, position);
      cached = apply(write, 0, bytes.length, cached);
      unsynced.add(write);
    }
  }

  void flushAll() {
    unsynced.forEach(write -> stored = apply(write, 0, write.bytes.length, stored));
    unsynced.clear();
  }

  /** Stores some sectors of the unsynced writes, in any order, and forgets the rest. */
  void flushSome(Random random) {
    double odds = new double[] {0, 0.5, 0.9, 0.98, 1}[random.nextInt(5)];
    if (random.nextInt(4) == 0) {
      Collections.shuffle(unsynced, random);
    }
    for (Write write : unsynced) {
      for (int from = 0, to; from < write.bytes.length; from = to) {
        to =
            Math.min(
                write.bytes.length, from + SECTOR_BYTES - (write.position + from) % SECTOR_BYTES);
        if (random.nextDouble() < odds) {
          stored = apply(write, from, to, stored);
        }
      }
    }
    unsynced.clear();
  }

  FaultyFile afterPowerCut(Random random) {
    flushSome(random);
    return new FaultyFile(random.nextBoolean() ? stored : Arrays.copyOf(stored, cached.length));
  }

  private static byte[] apply(Write write, int from, int to, byte[] target) {
    int end = write.position + to;
    byte[] result = end > target.length ? Arrays.copyOf(target, end) : target;
    System.arraycopy(write.bytes, from, result, write.position + from, to - from);
    return result;
  }
}
