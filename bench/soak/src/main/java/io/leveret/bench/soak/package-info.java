/**
 * Runs the soak: starts WildFly, leads it through the rounds and measures it, on the main thread.
 */
@NullMarked
package io.leveret.bench.soak;

import org.jspecify.annotations.NullMarked;
