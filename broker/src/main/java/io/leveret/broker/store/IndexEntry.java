package io.leveret.broker.store;

/**
 * Where one entry of a list is.
 *
 * @param sharers the entries that were written in the same record, this one included
 * @param state as {@link MessageRecord#state} packs it
 */
record IndexEntry(long key, long location, int recordBytes, int bodyBytes, int sharers, int state) {
  IndexEntry withState(int changed) {
    return new IndexEntry(key, location, recordBytes, bodyBytes, sharers, changed);
  }
}
