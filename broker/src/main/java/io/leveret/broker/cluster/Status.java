package io.leveret.broker.cluster;

import io.leveret.broker.cluster.raft.Member;
import io.leveret.broker.cluster.raft.Membership;
import io.leveret.broker.cluster.raft.RaftLog;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * What a node tells the others about itself, several times a second.
 *
 * @param address where it listens now
 * @param origin its cluster, or null if it has joined none yet
 * @param holdsData whether, not having joined, it has data of its own
 * @param servingTerm the term in which its engine runs, or 0 if that does not
 * @param applied how far its copy of the data has got, or -1 if it has none
 * @param synced how much of that would survive a power cut
 * @param trouble why it takes no part any more, or nothing
 */
record Status(
    Member member,
    String address,
    RaftLog.@Nullable Origin origin,
    boolean holdsData,
    Membership membership,
    int servingTerm,
    long applied,
    long synced,
    long committed,
    boolean shortOfSpace,
    String trouble) {

  static Status read(Decoder in) {
    return new Status(
        Member.read(in),
        in.getShortString(),
        in.getBoolean() ? RaftLog.Origin.read(in) : null,
        in.getBoolean(),
        Membership.read(in),
        in.getInt(),
        in.getLong(),
        in.getLong(),
        in.getLong(),
        in.getBoolean(),
        in.getLongString());
  }

  Encoder encode() {
    Encoder out =
        member.writeTo(new Encoder(256)).putShortString(address).putBoolean(origin != null);
    if (origin != null) {
      origin.writeTo(out);
    }
    membership.writeTo(out.putBoolean(holdsData)).putInt(servingTerm).putLong(applied);
    return out.putLong(synced).putLong(committed).putBoolean(shortOfSpace).putLongString(trouble);
  }

  String name() {
    return member.name();
  }

  /** Tells whether it takes part in the same cluster as another. */
  boolean worksWith(Status other) {
    return origin != null && origin.equals(other.origin) && trouble.isEmpty();
  }
}
