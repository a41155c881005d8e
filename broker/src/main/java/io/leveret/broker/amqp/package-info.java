/**
 * The AMQP 0-9-1 listener, which turns methods into calls on the session API. All of a connection
 * runs on its one Netty event loop; other threads reach it only through its mailbox.
 */
@NullMarked
package io.leveret.broker.amqp;

import org.jspecify.annotations.NullMarked;
