/**
 * Consensus, by MicroRaft: its log on disk, its messages as bytes, and its clock. What the entries
 * mean is for {@code cluster.replica}.
 *
 * <p>MicroRaft runs on the peers' event loop, and syncs its log there. Only committed entries are
 * read from other threads.
 */
@NullMarked
package io.leveret.broker.cluster.raft;

import org.jspecify.annotations.NullMarked;
