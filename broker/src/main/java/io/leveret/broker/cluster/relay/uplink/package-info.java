/**
 * A node's end of the relay: the session API for its own clients, carried out by whichever node
 * leads. It keeps all that the next leader needs to be told, so its clients stay connected through
 * a failover.
 *
 * <p>The {@link io.leveret.broker.cluster.relay.uplink.Uplink}'s monitor guards what callers share
 * with the line's event loop. Futures complete on that loop, outside the monitor.
 */
@NullMarked
package io.leveret.broker.cluster.relay.uplink;

import org.jspecify.annotations.NullMarked;
