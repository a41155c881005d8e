/** JMS workloads over a network. Each sender and each receiver has a connection and a thread. */
@NullMarked
package io.leveret.bench.remote;

import org.jspecify.annotations.NullMarked;
