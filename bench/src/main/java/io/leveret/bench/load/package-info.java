/** The AMQP workloads. Each connection has a thread for writing, and one for reading. */
@NullMarked
package io.leveret.bench.load;

import org.jspecify.annotations.NullMarked;
