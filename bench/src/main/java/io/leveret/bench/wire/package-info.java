/**
 * An AMQP 0-9-1 client so cheap that the broker, and not the client, is the limit. A connection has
 * one channel, and may have one thread reading and another writing.
 */
@NullMarked
package io.leveret.bench.wire;

import org.jspecify.annotations.NullMarked;
