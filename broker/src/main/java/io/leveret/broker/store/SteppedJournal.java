package io.leveret.broker.store;

import static java.util.Objects.requireNonNull;

import io.leveret.broker.store.disk.Disk;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * A journal with no thread of its own: whoever needs an answer does the work, and so waits for no
 * other thread to wake. Thread-safe, but an interrupt of a caller would close its files.
 */
public final class SteppedJournal implements AutoCloseable {
  private final Journal journal;

  public SteppedJournal(Disk disk, JournalOptions options) throws IOException {
    this.journal = new Journal(disk, options);
  }

  public synchronized NavigableMap<String, byte[]> definitions() throws IOException {
    flush();
    return journal.definitions();
  }

  public synchronized byte @Nullable [] definition(String name) throws IOException {
    flush();
    return journal.files.index.definition(name);
  }

  public synchronized Map<Long, ListSummary> lists() throws IOException {
    flush();
    return journal.lists();
  }

  /** Takes changes, which the next call of any other method writes. */
  public void write(Changes changes) {
    journal.write(changes);
  }

  /** Hands what has been taken to the operating system. */
  public synchronized void flush() throws IOException {
    if (journal.hasRequests()) {
      await(journal.written());
    }
  }

  public synchronized void sync() throws IOException {
    await(journal.commit(new Changes()));
  }

  /** Reclaims space, and tells whether there may be more to do. */
  public synchronized boolean tidy() {
    return journal.step(true);
  }

  public List<StoredMessage> read(long list, long firstKey, long lastKey, long maxBytes)
      throws IOException {
    return read(list, firstKey, lastKey, Integer.MAX_VALUE, maxBytes);
  }

  /** Reads as {@link Store#read} does. */
  public synchronized List<StoredMessage> read(
      long list, long firstKey, long lastKey, int maxCount, long maxBytes) throws IOException {
    return await(journal.read(list, firstKey, lastKey, maxCount, maxBytes));
  }

  /** Marks every stored message as redelivered, as a crash does. */
  public synchronized void markRedelivered() throws IOException {
    sync();
    journal.files.appender.markCrash();
  }

  /** Returns how many bytes count in each of its files. A copy of just those opens as it is now. */
  public synchronized Map<String, Long> fileLengths() throws IOException {
    sync();
    journal.files.appender.flush();
    return journal.files.lengths();
  }

  /**
   * Sets whether a file that has been dropped may be written over: not while it is being copied.
   */
  public synchronized void reuseFiles(boolean allowed) {
    journal.files.compactor.reusesFiles = allowed;
  }

  public boolean isShortOfSpace() {
    return journal.isShortOfSpace();
  }

  private <T> T await(CompletableFuture<T> request) throws IOException {
    journal.step(false);
    try {
      return request.join();
    } catch (CompletionException e) {
      throw new IOException(requireNonNull(e.getCause()).getMessage(), e);
    }
  }

  @Override
  public synchronized void close() {
    journal.close();
  }
}
