package io.leveret.broker.cluster.replica;

import io.leveret.broker.cluster.raft.RaftLog;
import io.leveret.broker.store.JournalOptions;
import io.leveret.broker.store.disk.Disk;
import io.leveret.broker.util.OwnedThreads;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Applies committed entries to the data folder, on a thread of its own, so that neither a slow disk
 * nor a long copy holds up consensus. Thread-safe.
 */
public final class Replica implements AutoCloseable {
  private static final long BATCH_BYTES = 1 << 20;

  /** Nobody waits for a follower's folder, so entries gather for a moment. */
  private static final long NAP_MS = 5;

  private static final long RETRY_MS = 100;
  private static final long TIDY_MS = 1_000;

  /** Work for the replica's thread. */
  public interface Task<T extends @Nullable Object> {
    T run() throws IOException;
  }

  private record Waiting(long index, long serial, Runnable work, CompletableFuture<?> done) {}

  private final JournalOptions options;
  private final RaftLog log;
  private final Backfill backfill;
  private final Consumer<Throwable> failed;
  private final OwnedThreads threads = new OwnedThreads("leveret-replica");
  private final PriorityQueue<Waiting> tasks =
      new PriorityQueue<>(
          Comparator.comparingLong(Waiting::index).thenComparingLong(Waiting::serial));
  private volatile Folder folder;
  private volatile boolean stopped;
  private long serial;
  private boolean sleeping;
  private long tidiedNs = System.nanoTime();

  /**
   * Opens the folder.
   *
   * @param failed hears, on any thread, why the folder can no longer be kept
   */
  public Replica(
      Disk disk, JournalOptions options, RaftLog log, Backfill backfill, Consumer<Throwable> failed)
      throws IOException {
    this.options = options;
    this.log = log;
    this.backfill = backfill;
    this.failed = failed;
    this.folder = new Folder(disk, options);
  }

  public void start() {
    threads.newThread(this::run).start();
  }

  /** Returns the index of the last entry in the folder, or -1 if it has no copy of the data yet. */
  public long applied() {
    return folder.applied;
  }

  public long synced() {
    return folder.synced;
  }

  /** Tells whether the cluster has ever had an engine. */
  public boolean hasServed() {
    return folder.hasServed;
  }

  public boolean isShortOfSpace() {
    return folder.journal.isShortOfSpace();
  }

  /** Tells whether a broker has used the folder. Call it before the start. */
  public boolean holdsData() throws IOException {
    return folder.holdsData();
  }

  /** Makes the folder's data a new cluster's, or else has it replaced. Call it before the start. */
  public void rebase(boolean founds) throws IOException {
    folder.rebase(founds);
  }

  /** More has been committed. */
  public synchronized void wake() {
    if (sleeping) {
      sleeping = false;
      notifyAll();
    }
  }

  /** Runs a task once an entry is applied, and before the next is, unless that is past. */
  public synchronized <T extends @Nullable Object> CompletableFuture<T> after(
      long index, Task<T> task) {
    CompletableFuture<T> done = new CompletableFuture<>();
    Runnable work =
        () -> {
          try {
            done.complete(task.run());
          } catch (IOException | RuntimeException e) {
            done.completeExceptionally(e);
          }
        };
    tasks.add(new Waiting(index, serial++, work, done));
    if (stopped) {
      dropTasks();
    }
    notifyAll();
    return done;
  }

  /** Gives the definitions that have been applied so far. */
  public CompletableFuture<NavigableMap<String, byte[]>> definitions() {
    return after(Folder.BLANK, () -> folder.journal.definitions());
  }

  void fail(IOException cause) {
    failed.accept(cause);
  }

  Folder folder() {
    return folder;
  }

  private void run() {
    try {
      while (!stopped) {
        runTasks();
        boolean behind = folder.next() <= log.wanted();
        boolean moved = behind && catchUp();
        folder.journal.flush();
        if (!tidy() && (!moved || folder.next() > log.wanted())) {
          rest(moved ? NAP_MS : behind ? RETRY_MS : TIDY_MS, !behind);
        }
      }
    } catch (IOException | RuntimeException | Error e) {
      failed.accept(e);
    } finally {
      stopped = true;
      dropTasks();
    }
  }

  /** Applies some entries, or a copy of a peer's folder, and tells whether it could get either. */
  private boolean catchUp() throws IOException {
    List<byte[]> entries = log.read(folder.next(), BATCH_BYTES);
    if (entries.isEmpty() && folder.applied != Folder.BLANK) {
      entries = backfill.entries(folder.next());
    }
    for (byte[] entry : entries) {
      folder.apply(entry);
      runTasks();
    }
    if (entries.isEmpty()
        && backfill.copy(
            folder.next(),
            folder.disk,
            folder.disk.freeBytes() - options.minFreeBytes(),
            () -> stopped)) {
      folder.close();
      folder = new Folder(folder.disk, options);
      return true;
    }
    return !entries.isEmpty();
  }

  private boolean tidy() throws IOException {
    if (System.nanoTime() - tidiedNs < TimeUnit.MILLISECONDS.toNanos(TIDY_MS)) {
      return false;
    }
    folder.sync();
    boolean more = folder.journal.tidy() && folder.next() > log.wanted();
    tidiedNs = more ? tidiedNs : System.nanoTime();
    return more;
  }

  private void runTasks() {
    for (Waiting task; (task = due(true)) != null; ) {
      task.work.run();
    }
  }

  private synchronized @Nullable Waiting due(boolean takes) {
    Waiting first = tasks.peek();
    return first == null || first.index > folder.applied ? null : takes ? tasks.remove() : first;
  }

  @SuppressWarnings("WaitNotInLoop") // The caller's loop looks again.
  private synchronized void rest(long ms, boolean untilCommit) {
    if (stopped || due(false) != null || (untilCommit && folder.next() <= log.wanted())) {
      return;
    }
    sleeping = untilCommit;
    try {
      wait(ms);
    } catch (InterruptedException e) {
      stopped = true;
    }
    sleeping = false;
  }

  private synchronized void dropTasks() {
    for (Waiting task; (task = tasks.poll()) != null; ) {
      task.done.completeExceptionally(new IOException("this node's replica has stopped"));
    }
  }

  @Override
  public void close() {
    synchronized (this) {
      stopped = true;
      notifyAll();
    }
    threads.join();
    dropTasks();
    folder.close();
  }
}
