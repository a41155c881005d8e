package io.leveret.broker.cluster.relay.downlink;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.leveret.broker.cluster.net.Line;
import io.leveret.broker.cluster.replica.ReplicatedStore;
import io.leveret.broker.engine.topology.Catalog;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * The lines from all nodes to one leader's engine, and the wait for those that the last leader had.
 * Thread-safe; its monitor is taken inside a store's turn, and never around one.
 */
@SuppressWarnings(
    "FutureReturnValueIgnored") // A line that fails is closed, and its node calls again.
public final class Downlinks {
  /** A node that is alive has this long to come back for its clients' exclusive queues. */
  private static final long MAX_WAIT_NS = TimeUnit.SECONDS.toNanos(10);

  final Host host;
  final ReplicatedStore store;
  final Branches branches;
  private final Map<String, Progress> progress = new HashMap<>();
  private final Map<String, Downlink> links = new HashMap<>();
  private final Set<String> awaited = new HashSet<>();
  private final long sinceNs = System.nanoTime();
  private boolean swept;
  private boolean closed;

  /**
   * Makes it for a new engine.
   *
   * @param definitions the store's, from before that engine's first change
   */
  public Downlinks(Host host, ReplicatedStore store, NavigableMap<String, byte[]> definitions) {
    this.host = host;
    this.store = store;
    this.branches = new Branches(host.engine(), store, definitions);
    Catalog.under(Progress.PREFIX, definitions)
        .map(Progress::read)
        .forEach(stored -> progress.put(stored.node(), stored));
    awaited.addAll(progress.keySet());
  }

  /** Serves a node that has called. Call it on the line's loop. */
  public synchronized void receive(Line line) {
    if (closed) {
      line.close();
      return;
    }
    String node = line.peer().name();
    Downlink link = new Downlink(this, line, progress.computeIfAbsent(node, Progress::new));
    Downlink earlier = links.put(node, link);
    link.startAfter(earlier == null ? completedFuture(null) : earlier.drop());
  }

  /** Gives up on the nodes that are not coming back. Call it now and then, on a worker. */
  public void review(Predicate<String> isAlive) {
    boolean late = System.nanoTime() - sinceNs > MAX_WAIT_NS;
    store.together(() -> giveUp(node -> late || !isAlive.test(node)));
  }

  private synchronized void giveUp(Predicate<String> isGone) {
    for (String node : List.copyOf(awaited)) {
      if (!links.containsKey(node) && isGone.test(node)) {
        Progress lost = requireNonNull(progress.get(node));
        lost.setGivenUp(true);
        lost.saveTo(store);
        settled(node);
      }
    }
    if (awaited.isEmpty() && !swept && !store.isStopped()) {
      swept = true;
      host.engine().deleteOrphans(id -> true);
      host.engine().deleteAbandoned();
    }
  }

  /** A node has claimed all that it is going to. */
  synchronized void settled(String node) {
    if (awaited.remove(node) && !store.isStopped()) {
      host.engine().deleteOrphans(id -> id.startsWith(node + "/"));
    }
  }

  /**
   * Takes no more requests, and leaves what the nodes' clients have to the next leader. It
   * completes once each line has sent what it could, and is closed.
   */
  public synchronized CompletableFuture<?> close() {
    closed = true;
    return CompletableFuture.allOf(
        links.values().stream().map(Downlink::leave).toArray(CompletableFuture<?>[]::new));
  }
}
