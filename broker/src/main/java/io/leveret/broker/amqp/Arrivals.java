package io.leveret.broker.amqp;

import static io.leveret.broker.session.ReplyCode.PRECONDITION_FAILED;

import org.jspecify.annotations.Nullable;

/**
 * One connection's unfinished bodies, each with its header, and their share of the {@link
 * BodyRoom}.
 */
final class Arrivals {
  /** So much may be unfinished without asking for room. */
  private static final int FREE_BYTES = 256 << 10;

  private final AmqpConnection connection;
  private final BodyRoom room;
  private long freeBytes = FREE_BYTES;
  private int claims;

  /** For the body in front of which the connection has stopped. */
  private BodyRoom.@Nullable Claim next;

  private long receivedBytes;

  Arrivals(AmqpConnection connection, BodyRoom room) {
    this.connection = connection;
    this.room = room;
  }

  /**
   * Tells whether a body would have to wait for its room. One that comes between the frames of
   * another that has room cannot, since that other's end is behind it.
   */
  boolean mustQueue(long bodyBytes) {
    return next != null
        || (bodyBytes > freeBytes
            && claims == 0
            && bodyBytes
                <= connection.options.maxMessageBytes() + connection.options.maxFrameBytes());
  }

  /** Tells whether such a body has its room. If not, the connection is resumed when it has. */
  boolean hasRoom(long bodyBytes) {
    if (next == null) {
      next = room.await(bodyBytes);
      if (!next.granted().isDone()) {
        connection.mailbox.after(next.granted(), (granted, never) -> connection.resume());
        return false;
      }
    }
    return next.granted().isDone();
  }

  /** Starts a body, and returns its claim if it needs one. */
  BodyRoom.@Nullable Claim begin(int bodyBytes) {
    if (next == null && bodyBytes <= freeBytes) {
      freeBytes -= bodyBytes;
      return null;
    }
    BodyRoom.Claim claim = next != null ? next : room.seize(bodyBytes);
    next = null;
    if (claim == null) {
      throw PRECONDITION_FAILED.because(
          "memory.budget has no room for a body of %d bytes while this connection is still sending another"
              .formatted(bodyBytes));
    }
    claims++;
    return claim;
  }

  void end(int bodyBytes, BodyRoom.@Nullable Claim claim) {
    if (claim == null) {
      freeBytes += bodyBytes;
    } else {
      claims--;
      room.release(claim);
    }
  }

  /** Gives up the claim for a body that will not begin after all. */
  void withdraw() {
    if (next != null) {
      room.release(next);
      next = null;
    }
  }

  void received(int bytes) {
    receivedBytes += bytes;
  }

  /** Returns the bytes of bodies that have come so far. */
  long receivedBytes() {
    return receivedBytes;
  }

  boolean holdsWantedRoom() {
    return claims > 0 && room.isWanted();
  }
}
