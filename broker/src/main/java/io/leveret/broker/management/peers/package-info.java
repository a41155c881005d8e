/**
 * Carries management between the nodes of a cluster: requests go to the leader, in pieces that do
 * not hold up consensus on the same line. All of it runs on the switchboard's one thread.
 */
@NullMarked
package io.leveret.broker.management.peers;

import org.jspecify.annotations.NullMarked;
