/**
 * The one API through which AMQP channels and JMS sessions use the broker. It knows neither Netty
 * nor Jakarta types.
 *
 * <p>A refusal is a {@link io.leveret.broker.session.BrokerException}; a method that returns a
 * future may throw it or complete with it. Futures and listeners complete on whichever thread did
 * the work, often the journal's, so what they run must be brief and must not block.
 */
@NullMarked
package io.leveret.broker.session;

import org.jspecify.annotations.NullMarked;
