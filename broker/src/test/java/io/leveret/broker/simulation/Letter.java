package io.leveret.broker.simulation;

import io.leveret.broker.engine.queue.MessageQueue;
import io.leveret.broker.message.Address;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import java.util.Random;

/**
 * A message that the simulation publishes. Its body follows from its id.
 *
 * @param ttlMs its time to live, or 0 for ever
 * @param token what tells its duplicates, or -1
 */
record Letter(
    int id,
    int bodyBytes,
    boolean persistent,
    int priority,
    int ttlMs,
    long notBeforeMs,
    int token) {
  static final int TOKENS = 3 * Kind.WINDOW;
  static final int COLOURS = 3;
  static final int MAX_DELAY_MS = 400;

  /** The clock only shows even times, so with odd spans nothing is ever due just now. */
  static Letter random(int id, long nowMs, Random random) {
    int flavour = random.nextInt(10);
    int spanMs = random.nextInt(MAX_DELAY_MS) | 1;
    boolean persistent = random.nextInt(5) > 0;
    return new Letter(
        id,
        random.nextInt(random.nextInt(40) == 0 ? 6000 : 200),
        persistent,
        random.nextInt(4),
        flavour == 0 ? spanMs : 0,
        flavour == 1 ? nowMs + spanMs : 0,
        persistent && random.nextInt(4) > 0 ? random.nextInt(TOKENS) : -1);
  }

  static int idOf(Message message) {
    return Integer.parseInt(message.properties().messageId());
  }

  int colour() {
    return id % COLOURS;
  }

  byte[] body() {
    byte[] body = new byte[bodyBytes];
    for (int i = 0; i < body.length; i++) {
      body[i] = (byte) (id + 31 * i);
    }
    return body;
  }

  Message to(Address address) {
    FieldTable headers = FieldTable.EMPTY.with("colour", colour());
    return new Message(
        address,
        MessageProperties.builder()
            .messageId("" + id)
            .correlationId("c" + colour())
            .persistent(persistent)
            .priority(priority)
            .expiration(ttlMs == 0 ? null : "" + ttlMs)
            .headers(token < 0 ? headers : headers.with(MessageQueue.DUPLICATE_HEADER, token))
            .build(),
        body());
  }
}
