package io.leveret.broker.cluster;

import static java.lang.System.Logger.Level.INFO;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.leveret.broker.cluster.relay.downlink.Downlinks;
import io.leveret.broker.cluster.replica.ReplicatedStore;
import io.leveret.broker.store.Changes;
import io.leveret.broker.store.Store;
import java.util.NavigableMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One leadership's engine, from the entry that announces it to its end. Thread-safe. */
@SuppressWarnings("FutureReturnValueIgnored") // Each failure shows as a stopped store.
final class Reign {
  private static final System.Logger LOG = System.getLogger(Reign.class.getName());

  /** Is there once an engine has started in a cluster. */
  private static final String OPENED = Store.CLUSTER_PREFIX + "opened";

  final int term;
  final ReplicatedStore store;
  private final long sinceNs = System.nanoTime();
  private volatile boolean caughtUp;
  private volatile @Nullable Office office;
  private volatile @Nullable Downlinks downlinks;

  Reign(int term, ReplicatedStore store) {
    this.term = term;
    this.store = store;
  }

  /** Starts the engine, and completes when nodes may call. Call it on the peers' loop. */
  CompletableFuture<?> begin(Office.Opener opener, Predicate<String> isAlive) {
    return store.begin(
        () -> {
          caughtUp = true;
          NavigableMap<String, byte[]> definitions = store.definitions();
          Office opened = opener.open(store, !definitions.containsKey(OPENED));
          store.write(new Changes().define(OPENED, new byte[] {1}));
          office = opened;
          Downlinks links = new Downlinks(opened, store, definitions);
          // Before any client, who may want the name of a dead node's exclusive queue.
          links.review(isAlive);
          downlinks = links;
          LOG.log(INFO, "This node leads the cluster, in term " + term);
          return links;
        });
  }

  /** Tells whether its folder has still not applied all that came before, after so many ns. */
  boolean isCatchingUpFor(long ns) {
    return !caughtUp && System.nanoTime() - sinceNs > ns;
  }

  /** Returns the way to its engine while that runs. */
  @Nullable Downlinks downlinks() {
    return store.isStopped() ? null : downlinks;
  }

  @Nullable Office office() {
    return downlinks() == null ? null : office;
  }

  /** Ends it in good order, so that the next leader knows which messages clients have seen. */
  CompletableFuture<?> handOver(Executor worker) {
    Downlinks links = downlinks();
    return links == null
        ? completedFuture(null)
        : links
            .close()
            .thenRunAsync(this::closeOffice, worker)
            .thenCompose(closed -> store.handOver());
  }

  CompletableFuture<?> end() {
    return store.end(
        () -> {
          Downlinks links = downlinks;
          if (links != null) {
            links.close();
          }
          closeOffice();
        });
  }

  synchronized void closeOffice() {
    Office open = office;
    office = null;
    if (open != null) {
      open.close();
    }
  }
}
