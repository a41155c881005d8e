/**
 * The nodes' port: connections that both ends have proved their secret on, and questions and
 * answers between peers.
 *
 * <p>All peers' connections share one event loop, {@code leveret-raft}, so that consensus reads,
 * syncs and answers without waking another thread. Greetings and clients' traffic run on the {@code
 * leveret-relay} loops.
 */
@NullMarked
package io.leveret.broker.cluster.net;

import org.jspecify.annotations.NullMarked;
