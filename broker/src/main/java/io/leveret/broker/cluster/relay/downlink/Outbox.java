package io.leveret.broker.cluster.relay.downlink;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.leveret.broker.cluster.net.Line;
import io.leveret.broker.cluster.relay.Reply;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.store.Store;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Holds one line's replies until all that they could reveal is committed. For its loop. */
final class Outbox {
  private static final int MIN_BYTES = 256;

  /** Deliveries stop when this much is held. */
  private static final int MAX_HELD_BYTES = 4 << 20;

  private record Held(Encoder replies, CompletableFuture<Void> committed) {}

  private final Line line;
  private final Store store;
  private final Runnable released;
  private final Deque<Held> held = new ArrayDeque<>();
  private Encoder open = new Encoder(MIN_BYTES);
  private long heldBytes;

  /**
   * Makes an empty one.
   *
   * @param released hears, on the loop, that some have been sent
   */
  Outbox(Line line, Store store, Runnable released) {
    this.line = line;
    this.store = store;
    this.released = released;
  }

  Encoder open() {
    return open;
  }

  Encoder add(Reply reply, long id) {
    return reply.about(id, open);
  }

  boolean hasRoom() {
    return heldBytes + open.size() < MAX_HELD_BYTES && line.isWritable();
  }

  /** Sends what has been added, as soon as it may, and gives that moment. */
  @SuppressWarnings("FutureReturnValueIgnored") // A store that stops ends the line.
  CompletableFuture<Void> seal() {
    if (open.size() > 0) {
      Held next = new Held(open, store.written());
      held.add(next);
      heldBytes += open.size();
      open = new Encoder(MIN_BYTES);
      if (!next.committed.isDone()) {
        next.committed.thenRunAsync(this::release, line.loop());
      }
      send();
    }
    return held.isEmpty() ? completedFuture(null) : held.getLast().committed;
  }

  private void release() {
    if (send()) {
      released.run();
    }
  }

  /** Sends what is no longer held, and tells whether there was any. */
  boolean send() {
    List<ByteBuffer> due = new ArrayList<>();
    while (!held.isEmpty()
        && held.element().committed.isDone()
        && !held.element().committed.isCompletedExceptionally()) {
      Encoder replies = held.remove().replies;
      heldBytes -= replies.size();
      due.add(replies.view());
    }
    if (!due.isEmpty()) {
      line.send(due);
    }
    return !due.isEmpty();
  }
}
