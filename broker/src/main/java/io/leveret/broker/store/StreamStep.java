package io.leveret.broker.store;

import java.util.List;

/**
 * Something that the engine does to a stream's files, and that every replica must do to its own.
 */
public sealed interface StreamStep {
  long stream();

  /**
   * Moves messages out of the journal.
   *
   * @param ranges which, in order: a list, a first key and a last key for each run of them
   */
  record Append(long stream, long segmentBytes, List<Long> ranges) implements StreamStep {}

  /** Applies the retention limits. */
  record Trim(long stream, long segmentBytes, long maxBytes, long oldestTimeMs)
      implements StreamStep {}

  record Delete(long stream) implements StreamStep {}
}
