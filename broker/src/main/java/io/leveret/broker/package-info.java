/**
 * Starts and stops a broker: embedded through {@link io.leveret.broker.Broker}, or standalone. It
 * runs on the caller's thread.
 */
@NullMarked
package io.leveret.broker;

import org.jspecify.annotations.NullMarked;
