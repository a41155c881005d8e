/**
 * Rates, recent history and Prometheus metrics. The sampler runs on the broker's timers; any thread
 * may read.
 */
@NullMarked
package io.leveret.broker.management.metrics;

import org.jspecify.annotations.NullMarked;
