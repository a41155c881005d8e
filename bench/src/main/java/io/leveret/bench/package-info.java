/** The programs that {@code bench/run} starts. Each prints its results as tab-separated lines. */
@NullMarked
package io.leveret.bench;

import org.jspecify.annotations.NullMarked;
