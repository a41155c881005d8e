package io.leveret.broker.amqp;

import io.leveret.broker.amqp.wire.FrameWriter;
import java.util.LinkedHashSet;
import java.util.Set;

/** Shares one socket among a connection's consumers, in turn, and no faster than it takes bytes. */
final class DeliveryPump {
  /** What may be encoded before the socket is flushed, and other connections get a turn. */
  private static final int TURN_BYTES = 256 << 10;

  private final FrameWriter out;
  private final Set<AmqpConsumer> ready = new LinkedHashSet<>();

  DeliveryPump(FrameWriter out) {
    this.out = out;
  }

  void add(AmqpConsumer consumer) {
    ready.add(consumer);
  }

  /** Returns how many bytes of deliveries may be written now. */
  long room() {
    return out.isStalled() ? 0 : TURN_BYTES - out.backlogBytes();
  }

  void run() {
    for (long room; !ready.isEmpty() && (room = room()) > 0; ) {
      AmqpConsumer next = ready.iterator().next();
      ready.remove(next);
      if (next.deliver(room)) {
        ready.add(next);
      }
    }
  }

  boolean wantsAnotherTurn() {
    return !ready.isEmpty() && !out.isStalled();
  }

  /** Lets other clients have what was set aside for one that is not reading. */
  void yieldIfStalled() {
    if (out.isStalled()) {
      ready.removeIf(AmqpConsumer::isFinished);
      ready.forEach(AmqpConsumer::pause);
    }
  }
}
