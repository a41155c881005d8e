/**
 * Exchanges, their bindings, and the walk from a message to its queues. Any thread routes, without
 * locks; changes are made under the vhost's lock.
 */
@NullMarked
package io.leveret.broker.engine.routing;

import org.jspecify.annotations.NullMarked;
