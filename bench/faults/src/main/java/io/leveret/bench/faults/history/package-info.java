/** What the clients saw, and the promises that it must keep. Any thread records. */
@NullMarked
package io.leveret.bench.faults.history;

import org.jspecify.annotations.NullMarked;
