package io.leveret.broker.cluster.raft;

import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.MalformedDataException;
import io.microraft.MembershipChangeMode;
import io.microraft.model.groupop.UpdateRaftGroupMembersOp;
import io.microraft.model.log.LogEntry;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An entry's operation, as it is stored and sent.
 *
 * @param kind its name is part of the on-disk format
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record Operation(Kind kind, byte[] bytes) {
  enum Kind {
    DATA,
    GAP,
    MEMBERS
  }

  static Operation of(LogEntry entry) {
    if (entry.getOperation() instanceof UpdateRaftGroupMembersOp change) {
      Encoder out =
          Membership.of(0, change.getMembers(), change.getVotingMembers()).writeTo(new Encoder());
      ((Member) change.getEndpoint()).writeTo(out).putShortString(change.getMode().name());
      return new Operation(Kind.MEMBERS, out.toBytes());
    }
    byte[] data = ((Payload) entry.getOperation()).bytes;
    return data == null ? new Operation(Kind.GAP, Payload.NOTHING) : new Operation(Kind.DATA, data);
  }

  LogEntry toEntry(long index, int term) {
    Object operation =
        switch (kind) {
          case DATA -> new Payload(bytes);
          case GAP -> new Payload(null);
          case MEMBERS -> membersChange(new Decoder(bytes));
        };
    return RaftCodec.MODELS
        .createLogEntryBuilder()
        .setIndex(index)
        .setTerm(term)
        .setOperation(operation)
        .build();
  }

  /** Returns what it means to the replica, or null for a gap. */
  byte @Nullable [] data() {
    return switch (kind) {
      case DATA -> bytes;
      case GAP -> null;
      case MEMBERS -> Payload.NOTHING;
    };
  }

  private static UpdateRaftGroupMembersOp membersChange(Decoder in) {
    Membership after = Membership.read(in);
    return RaftCodec.MODELS
        .createUpdateRaftGroupMembersOpBuilder()
        .setMembers(List.copyOf(after.members()))
        .setVotingMembers(List.copyOf(after.voters()))
        .setEndpoint(Member.read(in))
        .setMode(mode(in.getShortString()))
        .build();
  }

  private static MembershipChangeMode mode(String name) {
    return Stream.of(MembershipChangeMode.values())
        .filter(mode -> mode.name().equals(name))
        .findAny()
        .orElseThrow(() -> new MalformedDataException("there is no such change of members"));
  }
}
