/**
 * The pooled connection factory. What the server pools and enlists is a JMS session's channels. It
 * runs on application threads and on the pool's own.
 */
@NullMarked
package io.leveret.adapter.outbound;

import org.jspecify.annotations.NullMarked;
