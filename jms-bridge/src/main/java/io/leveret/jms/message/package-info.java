/**
 * The JMS message types and their mapping to AMQP messages. A received message decodes each part
 * when it is first read. A message is for one thread at a time.
 */
@NullMarked
package io.leveret.jms.message;

import org.jspecify.annotations.NullMarked;
