package io.leveret.broker.store;

import java.util.random.RandomGenerator;

/**
 * The journal's sizes.
 *
 * @param indexBytes the heap that index pages may take; the rest wait in a scratch file
 * @param minFreeBytes the free disk space below which the journal reports that it is short
 * @param salts the source of each segment's checksum seed
 */
public record JournalOptions(
    int segmentBytes, long indexBytes, long minFreeBytes, RandomGenerator salts) {
  public static final int DEFAULT_SEGMENT_BYTES = 32 << 20;
}
