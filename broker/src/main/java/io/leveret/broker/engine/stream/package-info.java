/**
 * Streams. A stream takes messages in as any durable queue does, so its confirms and transactions
 * are the journal's. An archiver moves them on into the stream's own files, and each consumer reads
 * those into a small queue of its own. The archiver and the readers run on worker threads.
 */
@NullMarked
package io.leveret.broker.engine.stream;

import org.jspecify.annotations.NullMarked;
