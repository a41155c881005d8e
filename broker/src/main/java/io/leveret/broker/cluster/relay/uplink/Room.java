package io.leveret.broker.cluster.relay.uplink;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What this node's clients hold on its heap, and whether publishers may add to it. The uplink's
 * monitor guards it.
 */
final class Room {
  private static final CompletableFuture<Void> CLEAR = completedFuture(null);
  private static final long MAX_WINDOW_BYTES = 4 << 20;

  private final long budget;
  private @Nullable CompletableFuture<Void> awaited;
  @Nullable String leaderAlarm;

  /** Half-read messages, and replies that a socket has not taken. */
  long charged;

  long inInboxes;
  long inTransactions;

  Room(long budget) {
    this.budget = budget;
  }

  /** A commit is copied several times on its way, so this is less than a single node allows. */
  long transactionLimit() {
    return Math.min(budget / 4, 512 << 20);
  }

  boolean takesDeliveries() {
    return inInboxes < budget / 4;
  }

  @Nullable String alarm() {
    return leaderAlarm != null ? leaderAlarm : charged > budget / 2 ? "low on memory" : null;
  }

  CompletableFuture<Void> mayPublish(long unconfirmedBytes) {
    if (isClear(unconfirmedBytes)) {
      return CLEAR;
    } else if (awaited == null) {
      awaited = new CompletableFuture<>();
    }
    return awaited;
  }

  /** Returns what lets waiting publishers go on, if they may. */
  @Nullable Runnable review(long unconfirmedBytes) {
    CompletableFuture<Void> waiting = awaited;
    if (waiting == null || !isClear(unconfirmedBytes)) {
      return null;
    }
    awaited = null;
    return () -> waiting.complete(null);
  }

  private boolean isClear(long unconfirmedBytes) {
    return unconfirmedBytes < Math.min(MAX_WINDOW_BYTES, budget / 16) && alarm() == null;
  }
}
