package io.leveret.broker.store;

import static java.lang.System.Logger.Level.ERROR;
import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.leveret.broker.store.disk.Disk;
import io.leveret.broker.util.OwnedThreads;
import io.leveret.broker.util.Spinner;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The journal's front door. Requests queue up, and one thread serves them in order: it writes all
 * that is pending, syncs once if anyone waits for that, completes them all, and then reads. Futures
 * complete on that thread. The first failure stops the journal for good, since after a failed sync
 * nobody knows what the file holds.
 */
public final class Journal implements Store, AutoCloseable {
  private static final System.Logger LOG = System.getLogger(Journal.class.getName());
  private static final long NAP_NS = TimeUnit.MILLISECONDS.toNanos(1);
  private static final long SETTLE_AFTER_NS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long IDLE_EVERY_NS = TimeUnit.SECONDS.toNanos(1);

  private record Write(Changes changes, boolean sync, CompletableFuture<Void> done) {}

  private record Read(
      long list,
      long firstKey,
      long lastKey,
      int maxCount,
      long maxBytes,
      CompletableFuture<List<StoredMessage>> done) {}

  private final Disk disk;
  private final JournalOptions options;
  final JournalFiles files;
  private final OwnedThreads threads = new OwnedThreads("leveret-journal");
  private final Thread thread = threads.newThread(this::run);
  private final AtomicLong pendingBytes = new AtomicLong();
  private final Object lock = new Object();
  private List<Write> writes = new ArrayList<>();
  private List<Read> reads = new ArrayList<>();
  private boolean sleeping;

  /**
   * Whether only an urgent request wakes it. Just after a commit, acks can wait for the next one.
   */
  private boolean napping;

  private volatile boolean urgent;
  private final Spinner spinner = Spinner.acrossSyncs();
  private final Rendezvous rendezvous = new Rendezvous();
  private boolean justCommitted;
  private volatile boolean closing;
  private volatile @Nullable IOException failure;
  private volatile @Nullable IOException failedElsewhere;
  private volatile boolean shortOfSpace;
  private long nextSpaceCheckAt;

  /**
   * Recovers the journal in a folder, which it does not close. It serves nothing until it is
   * started or stepped.
   *
   * @throws UnreadableJournalException if it is damaged or of a newer format
   */
  public Journal(Disk disk, JournalOptions options) throws IOException {
    this.disk = disk;
    this.options = options;
    this.shortOfSpace = disk.freeBytes() < options.minFreeBytes();
    this.files = new JournalFiles(disk, options);
  }

  @Override
  public NavigableMap<String, byte[]> definitions() {
    return files.index.definitionsThrough(Long.MAX_VALUE);
  }

  @Override
  public Map<Long, ListSummary> lists() throws IOException {
    return files.index.summaries();
  }

  /**
   * Starts this run's segment. Until then the journal's files are as they were, so a start that is
   * refused leaves no trace.
   */
  public void begin() throws IOException {
    files.appender.begin();
  }

  /** Begins, and serves requests on a thread of its own. */
  public void start() throws IOException {
    begin();
    thread.start();
  }

  @Override
  public CompletableFuture<Void> commit(Changes changes) {
    return submit(new Write(changes, true, new CompletableFuture<>()), true);
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // A failure is logged, and fails what comes after.
  public void write(Changes changes) {
    if (!changes.isEmpty()) {
      submit(new Write(changes, false, new CompletableFuture<>()), changes.messageBytes() > 0);
    }
  }

  @Override
  public CompletableFuture<Void> written() {
    return submit(new Write(new Changes(), false, new CompletableFuture<>()), true);
  }

  @Override
  public CompletableFuture<List<StoredMessage>> read(
      long list, long firstKey, long lastKey, int maxCount, long maxBytes) {
    Read read = new Read(list, firstKey, lastKey, maxCount, maxBytes, new CompletableFuture<>());
    return enqueue(() -> reads.add(read), read.done, true);
  }

  @Override
  public long pendingBytes() {
    return pendingBytes.get();
  }

  @Override
  public boolean isShortOfSpace() {
    return shortOfSpace;
  }

  @Override
  public Disk disk() {
    return disk;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // It only wakes the thread.
  public void fail(IOException cause) {
    failedElsewhere = cause;
    written();
  }

  @Override
  public boolean isStopped() {
    return failure != null;
  }

  private CompletableFuture<Void> submit(Write write, boolean pressing) {
    return enqueue(
        () -> {
          writes.add(write);
          pendingBytes.addAndGet(write.changes.messageBytes());
        },
        write.done,
        pressing);
  }

  private <T> CompletableFuture<T> enqueue(
      Runnable add, CompletableFuture<T> done, boolean pressing) {
    boolean wake;
    synchronized (lock) {
      IOException stopped = failure;
      if (stopped != null) {
        return failedFuture(stopped);
      }
      add.run();
      urgent = urgent || pressing;
      wake = sleeping && (pressing || !napping);
      sleeping &= !wake;
    }
    if (wake) {
      LockSupport.unpark(thread);
    }
    return done;
  }

  private void run() {
    long tidiedNs = System.nanoTime();
    for (boolean idle = false; !closing && failure == null; ) {
      if (urgent) {
        rendezvous.await(() -> pendingBytes.get() > 0);
      }
      idle = !step(idle) && sleep();
      // A steady trickle of acks must not put off their sync, or the look at the disk, for ever.
      long nowNs = System.nanoTime();
      idle |= nowNs - tidiedNs > IDLE_EVERY_NS;
      tidiedNs = idle ? nowNs : tidiedNs;
    }
  }

  /** Waits for a request, and tells whether none came in time. */
  private boolean sleep() {
    while (!urgent && spinner.looksAgain()) {
      Thread.onSpinWait();
    }
    long startNs = System.nanoTime();
    long napNs = justCommitted ? NAP_NS : 0;
    long sleepNs = files.appender.isSettled() ? IDLE_EVERY_NS : SETTLE_AFTER_NS;
    justCommitted = false;
    for (long sleptNs = 0; ; sleptNs = System.nanoTime() - startNs) {
      synchronized (lock) {
        napping = sleptNs < napNs;
        boolean wanted = closing || urgent || (!napping && !writes.isEmpty());
        sleeping = !wanted && sleptNs < sleepNs;
        if (!sleeping) {
          spinner.found();
          return !wanted;
        }
      }
      LockSupport.parkNanos((sleptNs < napNs ? napNs : sleepNs) - sleptNs);
    }
  }

  /**
   * Serves what is pending, on the caller's thread, and tells whether there may be more to do. A
   * simulation calls this in place of {@link #start}.
   *
   * @param idle whether nothing has come for a while, so that it is time to tidy up
   */
  public boolean step(boolean idle) {
    List<Write> batch;
    List<Read> wanted;
    synchronized (lock) {
      batch = writes;
      wanted = reads;
      urgent = false;
      writes = new ArrayList<>();
      reads = new ArrayList<>();
    }
    if (failure != null) {
      return false;
    }
    try {
      if (failedElsewhere != null) {
        throw failedElsewhere;
      }
      begin();
      serve(batch, wanted);
      return tidy(idle) || !batch.isEmpty() || !wanted.isEmpty();
    } catch (IOException | RuntimeException | Error e) {
      IOException stopped = new IOException("the store has stopped: " + e, e);
      LOG.log(
          ERROR,
          "Leveret's store has stopped, and takes no more persistent messages. All that was"
              + " confirmed is safe. Remove the cause, then restart the broker: "
              + e,
          e);
      stop(stopped);
      fail(batch, wanted, stopped);
      return false;
    }
  }

  private void serve(List<Write> batch, List<Read> wanted) throws IOException {
    boolean sync = false;
    long messageBytes = 0;
    for (Write write : batch) {
      files.appender.append(write.changes.list());
      sync |= write.sync;
      messageBytes += write.changes.messageBytes();
    }
    if (sync) {
      justCommitted = true;
      files.appender.sync();
      if (messageBytes > 0) {
        rendezvous.publishersAnswered();
      }
    } else if (!batch.isEmpty()) {
      files.appender.flush();
    }
    for (Write write : batch) {
      write.done.complete(null);
    }
    pendingBytes.addAndGet(-messageBytes);
    for (Read read : wanted) {
      files.appender.flush();
      read.done.complete(
          files.loader.load(
              files.index.range(
                  read.list, read.firstKey, read.lastKey, read.maxCount, read.maxBytes)));
    }
  }

  private boolean tidy(boolean idle) throws IOException {
    boolean compacted = files.compactor.step(idle, shortOfSpace);
    if (idle) {
      files.appender.sync();
      files.appender.flush();
    }
    if (idle || (compacted && shortOfSpace) || files.appender.appendedBytes() >= nextSpaceCheckAt) {
      nextSpaceCheckAt = files.appender.appendedBytes() + options.segmentBytes() / 8;
      shortOfSpace = disk.freeBytes() < options.minFreeBytes();
    }
    return compacted;
  }

  private void stop(IOException reason) {
    List<Write> unwritten;
    List<Read> unread;
    synchronized (lock) {
      failure = reason;
      unwritten = List.copyOf(writes);
      unread = List.copyOf(reads);
      writes.clear();
      reads.clear();
    }
    fail(unwritten, unread, reason);
    pendingBytes.set(0);
  }

  private static void fail(List<Write> writes, List<Read> reads, IOException reason) {
    writes.forEach(write -> write.done.completeExceptionally(reason));
    reads.forEach(read -> read.done.completeExceptionally(reason));
  }

  /** Finishes what is pending, marks the stop as clean, and waits for that. */
  @Override
  public void close() {
    closing = true;
    LockSupport.unpark(thread);
    threads.join();
    try (files) {
      while (hasRequests()) {
        step(false);
      }
      if (failure == null) {
        stop(new IOException("the broker is stopping"));
        files.appender.close();
      }
    } catch (IOException e) {
      LOG.log(WARNING, "The journal did not close cleanly; the next start will recover it", e);
    }
  }

  boolean hasRequests() {
    synchronized (lock) {
      return !writes.isEmpty() || !reads.isEmpty();
    }
  }
}
