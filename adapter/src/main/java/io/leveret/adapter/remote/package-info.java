/**
 * The adapter as the client of a broker in another process, which may be away at any time. It runs
 * on its callers' threads, on the adapter's timer, and on the threads of a connection that is lost.
 */
@NullMarked
package io.leveret.adapter.remote;

import org.jspecify.annotations.NullMarked;
