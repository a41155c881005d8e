/**
 * Puts the management port together: RabbitMQ's HTTP API, the console, metrics and probes. It runs
 * on the thread that starts or stops the broker.
 */
@NullMarked
package io.leveret.broker.management;

import org.jspecify.annotations.NullMarked;
