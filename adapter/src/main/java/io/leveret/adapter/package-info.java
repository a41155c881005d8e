/**
 * The resource adapter's life: it starts and stops the broker, and activates MDBs. It runs on the
 * server's deployment threads, and on one timer of the server's.
 */
@NullMarked
package io.leveret.adapter;

import org.jspecify.annotations.NullMarked;
