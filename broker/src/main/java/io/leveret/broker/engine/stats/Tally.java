package io.leveret.broker.engine.stats;

import java.util.Arrays;
import java.util.Collection;

/**
 * A number for each {@link Count}. One thread at a time writes it. Others may read it meanwhile,
 * and then see numbers that are a moment old.
 */
@SuppressWarnings("EnumOrdinal") // An array keeps counting free of boxing, and is never stored.
public final class Tally {
  private static final int SIZE = Count.values().length;

  private final long[] counts = new long[SIZE];

  public void add(Count count, long more) {
    counts[count.ordinal()] += more;
  }

  /** Adds another's numbers, and returns itself. */
  public Tally add(Tally other) {
    for (int i = 0; i < SIZE; i++) {
      counts[i] += other.counts[i];
    }
    return this;
  }

  public long get(Count count) {
    return counts[count.ordinal()];
  }

  public long get(Collection<Count> several) {
    long sum = 0;
    for (Count count : several) {
      sum += get(count);
    }
    return sum;
  }

  /** Returns the sum of all, which grows whenever anything is counted. */
  public long events() {
    return Arrays.stream(counts).sum();
  }

  public Tally copy() {
    return new Tally().add(this);
  }

  public void clear() {
    Arrays.fill(counts, 0);
  }
}
