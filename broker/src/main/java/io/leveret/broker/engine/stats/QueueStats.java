package io.leveret.broker.engine.stats;

/**
 * A queue at one moment.
 *
 * @param delayed messages that are not due yet, and so are not ready
 */
public record QueueStats(
    long ready, long readyBytes, long unacked, long delayed, int consumers, Tally tally) {}
