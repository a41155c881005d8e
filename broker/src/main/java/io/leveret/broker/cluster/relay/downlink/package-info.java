/**
 * The leader's end of the relay: it carries out each node's requests on the engine. A node's
 * requests all run on its line's event loop.
 */
@NullMarked
package io.leveret.broker.cluster.relay.downlink;

import org.jspecify.annotations.NullMarked;
