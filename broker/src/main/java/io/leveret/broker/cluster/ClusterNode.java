package io.leveret.broker.cluster;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A node of a cluster, as the code that embeds it sees it. Thread-safe. */
public interface ClusterNode {
  String name();

  /** Tells whether this node's clients are being served. */
  boolean isServing();

  /** Returns the name of the node whose engine runs, which may be this one. */
  Optional<String> leader();

  /** Lists the members, and the nodes in the settings that are none. */
  List<MemberView> members();

  /**
   * Takes a node out of the cluster for good. Only the leader can.
   *
   * @throws io.leveret.broker.session.BrokerException if this is not the leader, or the rest would
   *     have no majority
   */
  CompletableFuture<?> remove(String name);
}
