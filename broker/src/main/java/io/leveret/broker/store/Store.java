package io.leveret.broker.store;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.leveret.broker.store.disk.Disk;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.CompletableFuture;

/**
 * Where the engine keeps what must outlive it: this node's {@link Journal}, or a cluster's. Changes
 * take effect in the order of their submission. Thread-safe.
 */
public interface Store {
  /** Starts the name of each definition that is the cluster's own, and not its engine's. */
  String CLUSTER_PREFIX = "cluster/";

  /** Tells whether no engine has used the store that holds these definitions. */
  static boolean isUnused(NavigableMap<String, byte[]> definitions) {
    return definitions.keySet().stream().allMatch(name -> name.startsWith(CLUSTER_PREFIX));
  }

  /** Returns the definitions by name. Call it before the first change. */
  NavigableMap<String, byte[]> definitions();

  /** Returns the lists by id. Call it before the first change. */
  Map<Long, ListSummary> lists() throws IOException;

  /** Completes once these changes, and all before them, are synced. */
  CompletableFuture<Void> commit(Changes changes);

  /** Writes changes that nobody waits for. They are synced with the next commit, or soon. */
  void write(Changes changes);

  /** Completes once all that was submitted so far is written. */
  CompletableFuture<Void> written();

  /**
   * Reads a list's messages from one key to another, in order. It stops early only at the count, or
   * at the message that reaches the size. It sees every change submitted before it.
   */
  CompletableFuture<List<StoredMessage>> read(
      long list, long firstKey, long lastKey, int maxCount, long maxBytes);

  /** Returns the size of the messages that wait to be written. */
  long pendingBytes();

  boolean isShortOfSpace();

  /** Returns its folder, which streams share. */
  Disk disk();

  /** Stops the store because another of its files has failed. */
  void fail(IOException cause);

  boolean isStopped();

  /**
   * Has the replicas take a step that removes a stream's files, and completes when the caller may
   * take it on its own.
   */
  default CompletableFuture<?> announce(StreamStep step) {
    return completedFuture(null);
  }

  /**
   * Tells whether another engine may take over from it while clients stay connected. Then it must
   * hold all that they can see, whether they asked for durability or not.
   */
  default boolean isReplicated() {
    return false;
  }
}
