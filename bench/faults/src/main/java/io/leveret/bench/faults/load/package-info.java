/** The clients, on RabbitMQ's Java library. Each has a thread, and stays with one node. */
@NullMarked
package io.leveret.bench.faults.load;

import org.jspecify.annotations.NullMarked;
