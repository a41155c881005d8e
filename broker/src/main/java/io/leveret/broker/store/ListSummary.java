package io.leveret.broker.store;

/** What a list held at start-up. */
public record ListSummary(long messages, long bodyBytes, long firstKey, long lastKey) {}
