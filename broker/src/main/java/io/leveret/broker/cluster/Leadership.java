package io.leveret.broker.cluster;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.leveret.broker.cluster.raft.Consensus;
import io.leveret.broker.cluster.relay.downlink.Downlinks;
import io.leveret.broker.cluster.replica.Replica;
import io.leveret.broker.cluster.replica.ReplicatedStore;
import io.netty.channel.EventLoop;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs the engine for as long as consensus has this node lead. For the peers' loop. */
@SuppressWarnings("FutureReturnValueIgnored") // Each step is tried again at the next review.
final class Leadership {
  /** A new leader whose folder takes longer than this to catch up hands over to a fitter node. */
  private static final long CATCH_UP_NS = TimeUnit.SECONDS.toNanos(1);

  /** What a leadership needs of its node. */
  record Parts(
      ClusterOptions options,
      Consensus consensus,
      Replica replica,
      Gossip gossip,
      EventLoop loop,
      Executor workers,
      Office.Opener opener) {}

  private final Parts parts;
  private final Runnable changed;
  private final Consumer<Throwable> failed;
  private volatile @Nullable Reign reign;
  private volatile boolean anyShortOfSpace;
  private boolean resigned;

  /**
   * Makes it.
   *
   * @param changed hears that the engine has started or stopped
   * @param failed hears why this node cannot run an engine
   */
  Leadership(Parts parts, Runnable changed, Consumer<Throwable> failed) {
    this.parts = parts;
    this.changed = changed;
    this.failed = failed;
  }

  /** Returns the reign whose engine runs, if there is one. Any thread may call it. */
  Optional<Reign> serving() {
    return Optional.ofNullable(reign).filter(current -> current.downlinks() != null);
  }

  void review(Status self) {
    List<Status> others = parts.gossip.working();
    anyShortOfSpace = self.shortOfSpace() || others.stream().anyMatch(Status::shortOfSpace);
    int term = parts.consensus.leadingTerm();
    Reign current = reign;
    if (current != null && (current.term != term || current.store.isStopped())) {
      reign = null;
      current.end();
      changed.run();
    } else if (resigned) {
      return;
    } else if (current != null && current.isCatchingUpFor(CATCH_UP_NS)) {
      successor(self)
          .filter(other -> other.applied() > self.applied())
          .ifPresent(fitter -> parts.consensus.handOverTo(fitter.member()));
    } else if (current != null) {
      Downlinks links = current.downlinks();
      if (links != null) {
        parts.workers.execute(() -> links.review(this::isAlive));
      }
    } else if (term != 0 && isFormed(self)) {
      begin(term);
    }
  }

  /** A founder alone must confirm nothing. */
  private boolean isFormed(Status self) {
    return parts.replica.hasServed()
        || self.membership().voters().size() >= parts.options.majority();
  }

  private void begin(int term) {
    ReplicatedStore store =
        new ReplicatedStore(
            parts.replica, parts.consensus, parts.loop, term, () -> anyShortOfSpace);
    Reign next = new Reign(term, store);
    reign = next;
    next.begin(parts.opener, this::isAlive)
        .whenCompleteAsync(
            (started, failure) -> {
              if (failure != null && !store.isStopped() && parts.consensus.leadingTerm() == term) {
                failed.accept(failure);
              }
              changed.run();
            },
            parts.loop);
    store.stopped().whenComplete((never, reason) -> changed.run());
  }

  private boolean isAlive(String node) {
    return node.equals(parts.options.name()) || parts.gossip.reaches(node);
  }

  private Optional<Status> successor(Status self) {
    return parts.gossip.working().stream()
        .filter(other -> self.membership().voters().contains(other.member()))
        .max(Comparator.comparingLong(Status::applied));
  }

  /** Stops the engine in good order and has another node lead, if this one does. */
  CompletableFuture<?> resign(Status self) {
    resigned = true;
    Reign current = reign;
    return (current == null ? completedFuture(null) : current.handOver(parts.workers))
        .exceptionally(lost -> null)
        .thenComposeAsync(
            handedOver ->
                successor(self)
                    .filter(other -> parts.consensus.leadingTerm() != 0)
                    .map(other -> parts.consensus.handOverTo(other.member()).thenRun(() -> {}))
                    .orElse(completedFuture(null)),
            parts.loop);
  }

  /** Stops the engine at once. Any thread may call it, after {@link #resign}. */
  void close() {
    Reign current = reign;
    if (current != null) {
      current.end();
      current.closeOffice();
    }
  }
}
