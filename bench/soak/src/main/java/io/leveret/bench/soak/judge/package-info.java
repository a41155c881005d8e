/** Decides whether messages went astray or a resource grew. Thread-safe. */
@NullMarked
package io.leveret.bench.soak.judge;

import org.jspecify.annotations.NullMarked;
