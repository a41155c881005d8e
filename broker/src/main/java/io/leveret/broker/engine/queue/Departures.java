package io.leveret.broker.engine.queue;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.leveret.broker.engine.flow.LargeReads;
import io.leveret.broker.store.StoredMessage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The entries that are leaving a queue for another. A worker forwards them in order, in slices. */
final class Departures {
  private static final int SLICE = 512;
  private static final long SLICE_BYTES = 1 << 20;

  private record Leaving(Entry entry, Departure.Reason reason) {}

  private final MessageQueue queue;
  private final Resources resources;
  private final QueueHost host;
  private final Deque<Leaving> waiting = new ArrayDeque<>();
  private long waitingBytes;
  private boolean forwarding;

  Departures(MessageQueue queue, Resources resources, QueueHost host) {
    this.queue = queue;
    this.resources = resources;
    this.host = host;
  }

  void add(Entry entry, Departure.Reason reason) {
    waiting.add(new Leaving(entry, reason));
    waitingBytes += entry.knownBytes();
  }

  /** Tells whether there is enough to do without reading more from disk. */
  boolean isBusy() {
    return waiting.size() >= SLICE || waitingBytes >= SLICE_BYTES;
  }

  /** Starts on the next slice, unless one is under way. The pager must have been flushed. */
  @SuppressWarnings("FutureReturnValueIgnored") // The journal reports its own failure.
  void forwardNext() {
    if (forwarding || waiting.isEmpty()) {
      return;
    }
    forwarding = true;
    List<CompletableFuture<List<Departure>>> slice = new ArrayList<>();
    for (long goal = waitingBytes - SLICE_BYTES;
        !waiting.isEmpty() && slice.size() < SLICE && waitingBytes > goal; ) {
      Leaving next = waiting.remove();
      waitingBytes -= next.entry.knownBytes();
      slice.add(withMessage(next.entry, next.reason));
    }
    CompletableFuture.allOf(slice.toArray(CompletableFuture<?>[]::new))
        .thenRun(() -> resources.timers().execute(() -> forward(loaded(slice))));
  }

  private static List<Departure> loaded(List<CompletableFuture<List<Departure>>> slice) {
    return slice.stream().flatMap(departure -> departure.join().stream()).toList();
  }

  /** A slice that goes to many queues takes several batches, and the journal sets their pace. */
  @SuppressWarnings("FutureReturnValueIgnored") // The journal reports its own failure.
  private void forward(List<Departure> slice) {
    int moved = slice.size();
    try {
      moved = host.forward(queue, slice);
    } finally {
      List<Departure> rest = slice.subList(moved, slice.size());
      if (rest.isEmpty()) {
        queue.update(() -> forwarding = false);
      } else {
        resources
            .journal()
            .written()
            .whenComplete((done, failure) -> resources.timers().execute(() -> forward(rest)));
      }
    }
  }

  /** Gives nothing if the message was on disk, and its queue has been deleted. */
  private CompletableFuture<List<Departure>> withMessage(Entry entry, Departure.Reason reason) {
    if (entry.message != null) {
      return completedFuture(List.of(new Departure(entry, entry.message, reason)));
    }
    return (LargeReads.isLarge(entry.bodyBytes) ? readInTurn(entry) : read(entry))
        .thenApply(
            found -> {
              if (found.isEmpty()) {
                resources.memory().add(-Entry.BYTES);
              }
              return found.stream()
                  .map(stored -> new Departure(entry, stored.message(), reason))
                  .toList();
            });
  }

  private CompletableFuture<List<StoredMessage>> readInTurn(Entry entry) {
    CompletableFuture<Runnable> turn = new CompletableFuture<>();
    resources.largeReads().inTurn(turn::complete);
    return turn.thenCompose(done -> read(entry).whenComplete((found, failure) -> done.run()));
  }

  private CompletableFuture<List<StoredMessage>> read(Entry entry) {
    return resources.journal().read(entry.lane.list, entry.key, entry.key, 1, Long.MAX_VALUE);
  }
}
