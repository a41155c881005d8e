/**
 * Vhosts: their exchanges, queues and bindings, and how those are stored. Changes take the vhost's
 * lock, and then a queue's; looking up and routing take none. It runs on its callers' threads.
 */
@NullMarked
package io.leveret.broker.engine.topology;

import org.jspecify.annotations.NullMarked;
