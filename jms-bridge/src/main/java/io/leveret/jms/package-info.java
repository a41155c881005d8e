/**
 * The JMS provider: both of its APIs. Applications need only {@link
 * io.leveret.jms.LeveretConnectionFactory}; the other public types are for the resource adapter. It
 * runs on the application's threads. Outside a container, a session also has a thread for its
 * message listeners and one for its completion listeners, from their first use until it closes, and
 * each call of an exception listener has one.
 */
@NullMarked
package io.leveret.jms;

import org.jspecify.annotations.NullMarked;
