/** The fault test: it breaks a real cluster under load. The faults come from the main thread. */
@NullMarked
package io.leveret.bench.faults;

import org.jspecify.annotations.NullMarked;
