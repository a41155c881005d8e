/**
 * What the engine counts, and the snapshots that it gives to operators. Counting adds no lock of
 * its own to the message path; snapshots are taken on any thread.
 */
@NullMarked
package io.leveret.broker.engine.stats;

import org.jspecify.annotations.NullMarked;
