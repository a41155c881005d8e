/** The AMQP clients. Each has a thread, and their consumers run on the client library's. */
@NullMarked
package io.leveret.bench.soak.load;

import org.jspecify.annotations.NullMarked;
