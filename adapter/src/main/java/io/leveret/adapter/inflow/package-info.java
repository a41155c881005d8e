/**
 * Delivery to MDBs. Each session runs on a thread of the server's WorkManager, and takes its
 * messages straight from the queue, with no hand-off.
 */
@NullMarked
package io.leveret.adapter.inflow;

import org.jspecify.annotations.NullMarked;
