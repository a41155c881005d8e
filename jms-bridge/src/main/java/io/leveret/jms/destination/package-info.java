/**
 * Queues and exchanges as JMS destinations, and the names that say which. Any thread may share
 * them.
 */
@NullMarked
package io.leveret.jms.destination;

import org.jspecify.annotations.NullMarked;
