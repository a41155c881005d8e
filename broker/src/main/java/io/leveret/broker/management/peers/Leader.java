package io.leveret.broker.management.peers;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Finds the leader, and waits for one through a failover. */
@SuppressWarnings("FutureReturnValueIgnored") // The outcome itself goes to the caller.
final class Leader {
  private static final long PATIENCE_NS = TimeUnit.SECONDS.toNanos(5);
  private static final long RETRY_MS = 50;

  final Switchboard switchboard;
  private long seenNs = System.nanoTime();

  Leader(Switchboard switchboard) {
    this.switchboard = switchboard;
    switchboard.eachTick(this::find);
  }

  private Optional<String> find() {
    Optional<String> name = switchboard.cluster.leader();
    seenNs = name.isPresent() ? System.nanoTime() : seenNs;
    return name;
  }

  /**
   * Tries something with the leader until one takes it. A node that has long had none does not
   * wait.
   *
   * @param repeatable whether to try again when the last attempt may have had its effect
   */
  <T> CompletableFuture<T> attempt(
      boolean repeatable, Function<String, CompletableFuture<T>> withLeader) {
    return completedFuture(System.nanoTime())
        .thenComposeAsync(startNs -> attempt(repeatable, withLeader, startNs), switchboard.thread);
  }

  private <T> CompletableFuture<T> attempt(
      boolean repeatable, Function<String, CompletableFuture<T>> withLeader, long startNs) {
    return find()
        .map(withLeader)
        .orElseGet(() -> failedFuture(Switchboard.noLeader()))
        .exceptionallyCompose(
            failure -> {
              long nowNs = System.nanoTime();
              if (!Switchboard.is(Switchboard.NO_LEADER, failure)
                  && !(repeatable && Switchboard.is(Switchboard.LOST, failure))) {
                return failedFuture(failure);
              } else if (Math.max(nowNs - startNs, nowNs - seenNs) > PATIENCE_NS) {
                return failedFuture(Switchboard.noLeader());
              }
              return later(RETRY_MS).thenCompose(due -> attempt(repeatable, withLeader, startNs));
            });
  }

  CompletableFuture<?> later(long ms) {
    CompletableFuture<Boolean> due = new CompletableFuture<>();
    switchboard.thread.schedule(() -> due.complete(true), ms, TimeUnit.MILLISECONDS);
    return due;
  }
}
