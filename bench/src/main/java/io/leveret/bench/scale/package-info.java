/** How the standalone broker behaves with very many messages, queues, bindings and connections. */
@NullMarked
package io.leveret.bench.scale;

import org.jspecify.annotations.NullMarked;
