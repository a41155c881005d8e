/**
 * Paces a subscription whose consumer is across a network: {@link
 * io.leveret.broker.session.window.Demand} grants credit at the consumer's end, and {@link
 * io.leveret.broker.session.window.Supply} delivers against it at the queue's. Each is for one
 * thread at a time.
 */
@NullMarked
package io.leveret.broker.session.window;

import org.jspecify.annotations.NullMarked;
