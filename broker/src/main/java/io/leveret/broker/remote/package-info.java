/**
 * The session API over AMQP 0-9-1, for a broker in another process: Leveret with its extensions, or
 * RabbitMQ without. It knows no JMS types.
 *
 * <p>It uses blocking sockets, so that the client needs no Netty. Each connection has a thread that
 * reads and runs listeners, one that writes what callers do not wait for, and after a loss one that
 * reconnects. The reader takes a session's monitor, so nobody waits for the broker while holding
 * it. Unlike in the broker's JVM, a call that needs an answer may block for it.
 */
@NullMarked
package io.leveret.broker.remote;

import org.jspecify.annotations.NullMarked;
