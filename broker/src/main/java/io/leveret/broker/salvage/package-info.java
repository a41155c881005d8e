/**
 * Recovers what it can from a damaged data folder into a new one. It runs on its caller's thread,
 * with no broker on either folder.
 */
@NullMarked
package io.leveret.broker.salvage;

import org.jspecify.annotations.NullMarked;
