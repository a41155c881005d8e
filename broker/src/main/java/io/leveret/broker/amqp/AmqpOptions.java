package io.leveret.broker.amqp;

import io.leveret.broker.util.HeapQuota;

/** The listener's limits. */
public record AmqpOptions(
    int maxConnections,
    int maxChannels,
    int maxFrameBytes,
    int heartbeatSeconds,
    long handshakeTimeoutMs,
    long maxMessageBytes,
    long consumerTimeoutMs,
    long stallTimeoutMs,
    long memoryBytes,
    HeapQuota channelQuota) {}
