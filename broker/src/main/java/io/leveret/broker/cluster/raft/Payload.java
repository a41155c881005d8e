package io.leveret.broker.cluster.raft;

import org.jspecify.annotations.Nullable;

/**
 * An entry's data. MicroRaft keeps its whole log on the heap, so a committed entry lets go of its
 * bytes. A follower that is sent it then has a gap, which it fills from its peers.
 */
final class Payload {
  static final byte[] NOTHING = {};

  volatile byte @Nullable [] bytes;

  Payload(byte @Nullable [] bytes) {
    this.bytes = bytes;
  }
}
