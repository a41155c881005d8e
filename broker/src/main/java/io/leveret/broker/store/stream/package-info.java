/**
 * Streams' own segment files, of checksummed chunks with a sparse index. They are used on worker
 * threads, never under a queue's lock.
 */
@NullMarked
package io.leveret.broker.store.stream;

import org.jspecify.annotations.NullMarked;
