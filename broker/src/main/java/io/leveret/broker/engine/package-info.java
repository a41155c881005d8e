/**
 * The broker's state and its rules: recovery, vhosts and transactions, and the implementation of
 * the session API. It has no threads of its own: callers' threads do the work, and the journal's
 * thread and the workers finish what had to wait.
 */
@NullMarked
package io.leveret.broker.engine;

import org.jspecify.annotations.NullMarked;
