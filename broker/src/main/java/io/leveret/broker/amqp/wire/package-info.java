/** AMQP 0-9-1 frames and method ids. A reader or a writer belongs to one event loop. */
@NullMarked
package io.leveret.broker.amqp.wire;

import org.jspecify.annotations.NullMarked;
