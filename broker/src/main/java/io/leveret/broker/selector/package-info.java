/**
 * JMS message selectors, and the JMS view of an AMQP message that they share with the JMS provider.
 * Everything here is immutable, and runs on the caller's thread.
 */
@NullMarked
package io.leveret.broker.selector;

import org.jspecify.annotations.NullMarked;
