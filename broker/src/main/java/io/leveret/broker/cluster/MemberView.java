package io.leveret.broker.cluster;

import io.leveret.broker.cluster.net.Peers;
import io.leveret.broker.cluster.raft.Member;
import io.leveret.broker.cluster.raft.Membership;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * One node, as another sees it.
 *
 * @param votes whether it counts toward a majority, which a new node does once it has the data
 * @param lag how many committed entries its copy of the data lacks, when it was last heard
 * @param trouble why it cannot be reached or takes no part, or nothing
 */
public record MemberView(
    String name,
    String address,
    boolean isMember,
    boolean votes,
    boolean leads,
    boolean running,
    long lag,
    String trouble) {

  /** Tells whether it runs and keeps its copy of the data. */
  public boolean takesPart() {
    return isMember && running && trouble.isEmpty();
  }

  static List<MemberView> list(ClusterOptions options, Node node, Peers peers) {
    Status self = node.status();
    List<Status> running = Stream.concat(node.gossip.alive().stream(), Stream.of(self)).toList();
    Status leader = node.gossip.leader().orElse(null);
    Membership membership = (leader != null ? leader : self).membership();
    long committed = running.stream().mapToLong(Status::committed).max().orElseThrow();
    Map<String, String> addresses = new TreeMap<>(options.nodes());
    membership.members().forEach(member -> addresses.putIfAbsent(member.name(), member.address()));
    List<MemberView> views = new ArrayList<>();
    addresses.forEach(
        (name, address) -> {
          Optional<Status> last =
              name.equals(self.name()) ? Optional.of(self) : node.gossip.last(name);
          IOException unreachable = peers.trouble(name);
          // A node on a new folder is not the member whose name it has.
          Optional<Member> member =
              membership
                  .named(name)
                  .filter(named -> last.map(Status::member).orElse(named).equals(named));
          views.add(
              new MemberView(
                  name,
                  last.map(Status::address).orElse(address),
                  member.isPresent(),
                  member.filter(membership.voters()::contains).isPresent(),
                  leader != null && leader.name().equals(name),
                  running.stream().anyMatch(status -> status.name().equals(name)),
                  Math.max(0, committed - last.map(Status::applied).orElse(0L)),
                  unreachable != null
                      ? String.valueOf(unreachable.getMessage())
                      : last.map(Status::trouble).orElse("")));
        });
    return views;
  }
}
