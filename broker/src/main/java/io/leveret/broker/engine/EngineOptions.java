package io.leveret.broker.engine;

import io.leveret.broker.engine.queue.QueueType;

/** The engine's limits. */
public record EngineOptions(
    long memoryBytes,
    long maxMessageBytes,
    long maxPropertyBytes,
    int initialCredit,
    int topUpCredit,
    long consumerTimeoutMs,
    QueueType defaultQueueType) {}
