/**
 * This node's copy of the cluster's data, and the leader's way of changing every copy.
 *
 * <p>The leader's engine writes to a {@link io.leveret.broker.cluster.replica.ReplicatedStore},
 * which proposes its changes on the peers' event loop. On each node the thread {@code
 * leveret-replica} applies what is committed to an ordinary data folder, so any node can start an
 * engine at once.
 */
@NullMarked
package io.leveret.broker.cluster.replica;

import org.jspecify.annotations.NullMarked;
