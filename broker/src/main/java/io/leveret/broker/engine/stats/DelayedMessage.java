package io.leveret.broker.engine.stats;

import io.leveret.broker.message.Message;

/** A message that waits until a time, in epoch ms. */
public record DelayedMessage(long dueMs, Message message) {}
