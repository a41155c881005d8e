/**
 * The session API between a node and its leader: the requests, the replies, and their fields. The
 * package {@code uplink} is the node's end, and {@code downlink} the leader's. It has no threads.
 *
 * <p>Two rules make a failover invisible. The leader sends nothing until all that its engine has
 * changed is committed. And each round says how far each node's requests have got, so a node can
 * ask the next leader for exactly the rest.
 */
@NullMarked
package io.leveret.broker.cluster.relay;

import org.jspecify.annotations.NullMarked;
