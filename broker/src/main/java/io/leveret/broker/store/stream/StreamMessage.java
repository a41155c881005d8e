package io.leveret.broker.store.stream;

import io.leveret.broker.message.Message;

/** A message at its place in a stream. */
public record StreamMessage(long offset, long timeMs, Message message) {}
