/**
 * The adapter as the client of a broker that may be away at any time: one in another process, or
 * the cluster of its own node. It runs on its callers' threads, on the adapter's timer, and on the
 * threads of a connection that is lost.
 */
@NullMarked
package io.leveret.adapter.remote;

import org.jspecify.annotations.NullMarked;
