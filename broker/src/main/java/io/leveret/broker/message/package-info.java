/**
 * Messages and field tables, held as immutable AMQP-encoded bytes and parsed on demand. Any thread
 * may share them.
 */
@NullMarked
package io.leveret.broker.message;

import org.jspecify.annotations.NullMarked;
