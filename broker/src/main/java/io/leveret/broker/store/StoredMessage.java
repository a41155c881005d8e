package io.leveret.broker.store;

import io.leveret.broker.message.Message;

/**
 * One entry of a list, read back.
 *
 * @param durable false if it was only paged out, and will not outlive the process
 */
public record StoredMessage(
    long key,
    Message message,
    long enqueuedAtMs,
    int failedAttempts,
    boolean redelivered,
    boolean durable) {}
