package io.leveret.broker.engine.stats;

import io.leveret.broker.session.SubscriptionSpec;

/**
 * A consumer at one moment.
 *
 * @param active false while another is the queue's single active consumer
 */
public record ConsumerStats(
    String tag, String queue, SubscriptionSpec spec, int unacked, boolean active) {}
