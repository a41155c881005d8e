/**
 * Queues: order, paging, expiry, limits, retries and consumers.
 *
 * <p>Each {@link io.leveret.broker.engine.queue.MessageQueue} has one lock, which guards all its
 * parts, and whichever thread changes a queue also runs its dispatch. Under that lock there is no
 * I/O and no other queue's lock: writes are only handed to the journal, and what touches other
 * queues runs later on a worker thread.
 */
@NullMarked
package io.leveret.broker.engine.queue;

import org.jspecify.annotations.NullMarked;
