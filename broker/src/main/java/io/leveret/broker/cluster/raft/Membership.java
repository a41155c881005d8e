package io.leveret.broker.cluster.raft;

import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.microraft.RaftEndpoint;
import io.microraft.model.log.RaftGroupMembersView;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * The members, as of one entry of the log.
 *
 * @param voters those among them who count toward a majority; the others are still catching up
 */
public record Membership(long index, List<Member> members, List<Member> voters) {
  public static final Membership NONE = new Membership(0, List.of(), List.of());

  static Membership of(
      long index, Collection<RaftEndpoint> members, Collection<RaftEndpoint> voters) {
    return new Membership(index, cast(members), cast(voters));
  }

  static Membership of(RaftGroupMembersView view) {
    return of(view.getLogIndex(), view.getMembers(), view.getVotingMembers());
  }

  private static List<Member> cast(Collection<RaftEndpoint> endpoints) {
    return endpoints.stream().map(Member.class::cast).toList();
  }

  public static Membership read(Decoder in) {
    long index = in.getLong();
    List<Member> members = new ArrayList<>();
    List<Member> voters = new ArrayList<>();
    for (int left = in.getInt(); left > 0; left--) {
      Member member = Member.read(in);
      members.add(member);
      if (in.getBoolean()) {
        voters.add(member);
      }
    }
    return new Membership(index, members, voters);
  }

  public Encoder writeTo(Encoder out) {
    out.putLong(index).putInt(members.size());
    members.forEach(member -> member.writeTo(out).putBoolean(voters.contains(member)));
    return out;
  }

  public Optional<Member> named(String name) {
    return members.stream().filter(member -> member.name().equals(name)).findAny();
  }

  RaftGroupMembersView toView() {
    return RaftCodec.MODELS
        .createRaftGroupMembersViewBuilder()
        .setLogIndex(index)
        .setMembers(List.copyOf(members))
        .setVotingMembers(List.copyOf(voters))
        .build();
  }
}
