package io.leveret.broker.cluster.replica;

import static java.lang.System.Logger.Level.ERROR;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.leveret.broker.cluster.raft.Consensus;
import io.leveret.broker.store.Changes;
import io.leveret.broker.store.ListSummary;
import io.leveret.broker.store.Store;
import io.leveret.broker.store.StoredMessage;
import io.leveret.broker.store.StreamStep;
import io.leveret.broker.store.disk.Disk;
import io.leveret.broker.store.stream.Checkpoint;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The store of one leader's engine. A change is synced once a majority has it in its log. Changes
 * gather while a round is on its way, and go out together as the next. The store stops for good
 * when its node no longer leads. Futures complete on the peers' loop.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Any failure stops the store, and so all that waits.
public final class ReplicatedStore implements Store {
  private static final System.Logger LOG = System.getLogger(ReplicatedStore.class.getName());
  private static final CompletableFuture<Void> DONE = completedFuture(null);
  private static final int MAX_ENTRIES_IN_FLIGHT = 8;

  private static final class Gathered {
    final List<Changes> changes = new ArrayList<>();
    final List<CompletableFuture<Void>> waiting = new ArrayList<>();
    long messageBytes;
  }

  private final Replica replica;
  private final Consensus consensus;
  private final Executor loop;
  private final int term;
  private final BooleanSupplier shortOfSpace;
  private final AtomicLong pendingBytes = new AtomicLong();
  private final CompletableFuture<Void> stopped = new CompletableFuture<>();
  private volatile long lastIndex;
  private Gathered open = new Gathered();
  private @Nullable Gathered inFlight;
  private int turns;
  private @Nullable IOException failure;

  /**
   * Makes the store for a term.
   *
   * @param shortOfSpace tells whether any member is
   */
  public ReplicatedStore(
      Replica replica, Consensus consensus, Executor loop, int term, BooleanSupplier shortOfSpace) {
    this.replica = replica;
    this.consensus = consensus;
    this.loop = loop;
    this.term = term;
    this.shortOfSpace = shortOfSpace;
  }

  /**
   * Marks the start in the log, and runs a task on the replica's thread when the folder has all
   * that came before. That task may start an engine. Call this on the peers' loop.
   */
  public <T> CompletableFuture<T> begin(Replica.Task<T> start) {
    return consensus
        .proposeFirst(term, new byte[] {Round.BEGIN})
        .thenCompose(
            index -> {
              lastIndex = index;
              return replica.after(
                  index,
                  () -> {
                    if (isStopped()) {
                      throw new IOException("this node no longer leads");
                    }
                    replica.folder().lend(true);
                    T started = start.run();
                    disk().sync();
                    return started;
                  });
            });
  }

  /** Stops it, and runs the task that stops its engine before the folder gets anything newer. */
  public CompletableFuture<?> end(Runnable stopEngine) {
    stop(new IOException("this node no longer leads"));
    return replica.after(
        Folder.BLANK,
        () -> {
          stopEngine.run();
          replica.folder().lend(false);
          return true;
        });
  }

  /** Says that what clients hold has been marked, so the next engine need not mark everything. */
  public CompletableFuture<Void> handOver() {
    return commit(new Changes().define(Folder.HANDED_OVER, new byte[] {1}));
  }

  /**
   * Stops it because its engine can no longer be trusted. What is not committed yet never will be.
   */
  public void abandon(Throwable cause) {
    LOG.log(
        ERROR, "The leader's engine has failed, and starts again from what is committed", cause);
    stop(new IOException("the engine has failed: " + cause, cause));
  }

  /** Fails once the store has stopped, with the reason. */
  public CompletableFuture<Void> stopped() {
    return stopped;
  }

  /** Puts all that some work submits into one round, so that it survives whole or not at all. */
  public void together(Runnable work) {
    enter();
    try {
      work.run();
    } finally {
      leave();
    }
  }

  private synchronized void enter() {
    // Turns that always overlapped would put off the next round for ever.
    while (turns > 0 && inFlight == null && !open.changes.isEmpty() && failure == null) {
      try {
        wait();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        break;
      }
    }
    turns++;
  }

  private synchronized void leave() {
    turns--;
    sendIfDue();
    notifyAll();
  }

  @Override
  public NavigableMap<String, byte[]> definitions() {
    try {
      return replica.folder().journal.definitions();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Map<Long, ListSummary> lists() throws IOException {
    return replica.folder().journal.lists();
  }

  @Override
  public synchronized CompletableFuture<Void> commit(Changes changes) {
    write(changes);
    return written();
  }

  @Override
  public synchronized void write(Changes changes) {
    if (failure == null && (!changes.isEmpty() || !changes.steps().isEmpty())) {
      open.changes.add(changes);
      open.messageBytes += changes.messageBytes();
      pendingBytes.addAndGet(changes.messageBytes());
      sendIfDue();
    }
  }

  @Override
  public synchronized CompletableFuture<Void> written() {
    Gathered last = open.changes.isEmpty() ? inFlight : open;
    if (failure != null || last == null) {
      return failure != null ? failedFuture(failure) : DONE;
    }
    CompletableFuture<Void> done = new CompletableFuture<>();
    last.waiting.add(done);
    return done;
  }

  @Override
  public CompletableFuture<List<StoredMessage>> read(
      long list, long firstKey, long lastKey, int maxCount, long maxBytes) {
    return whenApplied(
        written(),
        () -> replica.folder().journal.read(list, firstKey, lastKey, maxCount, maxBytes));
  }

  @Override
  public CompletableFuture<?> announce(StreamStep step) {
    Changes changes = new Changes().add(step);
    if (step instanceof StreamStep.Delete) {
      changes.undefine(Checkpoint.nameFor(step.stream()));
    }
    return whenApplied(commit(changes), () -> true);
  }

  private <T> CompletableFuture<T> whenApplied(
      CompletableFuture<Void> committed, Replica.Task<T> task) {
    return committed.thenCompose(
        done ->
            replica.after(
                lastIndex,
                () -> {
                  if (isStopped()) {
                    throw new IOException("this node no longer leads");
                  }
                  return task.run();
                }));
  }

  private void sendIfDue() {
    if (turns == 0 && inFlight == null && !open.changes.isEmpty() && failure == null) {
      Gathered round = open;
      inFlight = round;
      open = new Gathered();
      loop.execute(() -> propose(round));
    }
  }

  private void propose(Gathered round) {
    try {
      propose(round, new ArrayDeque<>(Round.encode(round.changes)));
    } catch (RuntimeException | Error e) {
      abandon(e);
    }
  }

  private void propose(Gathered round, Deque<byte[]> entries) {
    CompletableFuture<Long> last = completedFuture(lastIndex);
    for (int i = 0; i < MAX_ENTRIES_IN_FLIGHT && !entries.isEmpty(); i++) {
      if (!last.isCompletedExceptionally()) {
        last =
            isStopped()
                ? failedFuture(new IOException())
                : consensus.propose(term, entries.remove());
      }
    }
    last.whenComplete(
        (index, lost) -> {
          if (lost != null) {
            stop(new IOException("this node no longer leads", lost));
          } else if (entries.isEmpty()) {
            committed(round, index);
          } else {
            loop.execute(() -> propose(round, entries));
          }
        });
  }

  private void committed(Gathered round, long index) {
    lastIndex = index;
    synchronized (this) {
      if (inFlight != round) {
        return;
      }
      inFlight = null;
      pendingBytes.addAndGet(-round.messageBytes);
      sendIfDue();
    }
    round.waiting.forEach(done -> done.complete(null));
  }

  private void stop(IOException reason) {
    List<CompletableFuture<Void>> waiting = new ArrayList<>();
    synchronized (this) {
      if (failure != null) {
        return;
      }
      failure = reason;
      waiting.addAll(inFlight == null ? List.of() : inFlight.waiting);
      waiting.addAll(open.waiting);
      inFlight = null;
      open = new Gathered();
      pendingBytes.set(0);
      notifyAll();
    }
    stopped.completeExceptionally(reason);
    waiting.forEach(done -> done.completeExceptionally(reason));
  }

  @Override
  public long pendingBytes() {
    return pendingBytes.get();
  }

  @Override
  public boolean isShortOfSpace() {
    return shortOfSpace.getAsBoolean();
  }

  @Override
  public Disk disk() {
    return replica.folder().disk;
  }

  @Override
  public void fail(IOException cause) {
    stop(cause);
    replica.fail(cause);
  }

  @Override
  public boolean isStopped() {
    return stopped.isDone();
  }

  @Override
  public boolean isReplicated() {
    return true;
  }
}
