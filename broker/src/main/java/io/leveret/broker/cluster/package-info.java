/**
 * Makes several nodes one broker. One node leads and runs the engine; every node keeps a copy of
 * its data, and relays its own clients to it. This package forms the cluster, keeps its members up
 * to date, and starts and stops the engine with the leadership.
 *
 * <p>All of that runs on the peers' event loop, {@code leveret-raft}.
 */
@NullMarked
package io.leveret.broker.cluster;

import org.jspecify.annotations.NullMarked;
