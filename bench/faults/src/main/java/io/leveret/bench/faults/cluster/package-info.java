/** Three broker processes and the network between them. For the main thread. */
@NullMarked
package io.leveret.bench.faults.cluster;

import org.jspecify.annotations.NullMarked;
