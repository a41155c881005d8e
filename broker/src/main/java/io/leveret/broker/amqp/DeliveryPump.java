package io.leveret.broker.amqp;

import io.leveret.broker.amqp.wire.FrameWriter;
import io.leveret.broker.session.Connection;
import java.util.LinkedHashSet;
import java.util.Set;

/** Shares one socket among a connection's consumers, in turn, and no faster than it takes bytes. */
final class DeliveryPump {
  /** What may be encoded before the socket is flushed, and other connections get a turn. */
  private static final int TURN_BYTES = 256 << 10;

  /** The same during an alarm, so that thousands of stalled clients cannot add much to it. */
  private static final int FRUGAL_TURN_BYTES = 16 << 10;

  /** A consumer, as the pump sees it. */
  interface Source {
    /** Writes about so many bytes of deliveries, and tells whether there may be more. */
    boolean deliver(long bytes);

    boolean isFinished();

    void pause();
  }

  private final FrameWriter out;
  private final BodyRoom bodies;
  private final Set<Source> ready = new LinkedHashSet<>();

  private int turnBytes = TURN_BYTES;
  private long chargedBytes;

  DeliveryPump(FrameWriter out, BodyRoom bodies) {
    this.bodies = bodies;
    this.out = out;
  }

  void add(Source consumer) {
    ready.add(consumer);
  }

  /** Returns how many bytes of deliveries may be written now. */
  long room() {
    return out.isStalled() ? 0 : turnBytes - out.backlogBytes();
  }

  void run() {
    for (long room; !ready.isEmpty() && (room = room()) > 0; ) {
      Source next = ready.iterator().next();
      ready.remove(next);
      if (next.deliver(room)) {
        ready.add(next);
      }
    }
  }

  /** Counts what a stalled socket holds against the memory budget. */
  void account(Connection broker, long stalledBytes) {
    broker.charge(stalledBytes - chargedBytes);
    bodies.countUnread(stalledBytes - chargedBytes);
    chargedBytes = stalledBytes;
    turnBytes = broker.alarm() == null ? TURN_BYTES : FRUGAL_TURN_BYTES;
  }

  boolean holdsWantedRoom() {
    return out.isStalledInLargeBody() && bodies.isOverfull();
  }

  boolean wantsAnotherTurn() {
    return !ready.isEmpty() && !out.isStalled();
  }

  /** Lets other clients have what was set aside for one that is not reading. */
  void yieldIfStalled() {
    if (out.isStalled()) {
      ready.removeIf(Source::isFinished);
      ready.forEach(Source::pause);
    }
  }
}
