package io.leveret.broker.cluster;

import static java.lang.System.Logger.Level.ERROR;

import io.leveret.broker.cluster.net.Peers;
import io.leveret.broker.cluster.raft.Consensus;
import io.leveret.broker.cluster.raft.Member;
import io.leveret.broker.cluster.raft.Membership;
import io.leveret.broker.cluster.raft.RaftLog;
import io.leveret.broker.cluster.relay.uplink.Follower;
import io.leveret.broker.cluster.replica.Replica;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.settings.StartupException;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** This node's life in the cluster: it joins, takes part, and may drop out. For the peers' loop. */
@SuppressWarnings("FutureReturnValueIgnored") // Each step is tried again at the next tick.
final class Node {
  private static final System.Logger LOG = System.getLogger(Node.class.getName());

  /** What a node is made of. */
  record Parts(
      ClusterOptions options,
      RaftLog log,
      Replica replica,
      Peers peers,
      Follower follower,
      Executor workers,
      Office.Opener opener) {}

  /** What it has once it has joined. */
  record Joined(Consensus consensus, Roster roster, Leadership leadership) {}

  final Gossip gossip;
  final Member self;
  private final Parts parts;
  private final EventLoop loop;
  private final boolean holdsData;
  private @Nullable Formation formation;
  private volatile @Nullable Joined joined;
  private volatile String trouble = "";
  private volatile boolean refused;

  @SuppressWarnings("NullAway") // Gossip calls back only once it has been started.
  Node(Parts parts, Member self) throws IOException {
    this.parts = parts;
    this.self = self;
    this.loop = parts.peers.loop();
    this.holdsData = parts.log.origin() == null && parts.replica.holdsData();
    this.gossip = new Gossip(parts.peers, this::status, this::follow);
    if (parts.log.isRemoved()) {
      throw new StartupException(removal());
    }
  }

  /** Any thread may call this, and the next three. */
  Status status() {
    Joined now = joined;
    return new Status(
        self,
        parts.options.address(),
        parts.log.origin(),
        holdsData,
        now == null ? Membership.NONE : now.consensus.membership(),
        serving().map(reign -> reign.term).orElse(0),
        parts.replica.applied(),
        parts.replica.synced(),
        parts.log.committed(),
        parts.replica.isShortOfSpace(),
        trouble);
  }

  Optional<Joined> joined() {
    return Optional.ofNullable(joined);
  }

  Optional<Reign> serving() {
    return joined().flatMap(now -> now.leadership.serving());
  }

  /** Returns why this node cannot be in the cluster at all, if that is so. */
  Optional<String> refusal() {
    return refused ? Optional.of(trouble) : Optional.empty();
  }

  void tick() {
    Map<String, String> addresses = new HashMap<>();
    status()
        .membership()
        .members()
        .forEach(member -> addresses.put(member.name(), member.address()));
    addresses.putAll(parts.options.nodes());
    parts.peers.keep(refused ? Map.of() : addresses);
    review();
    gossip.swap();
    follow();
  }

  private void review() {
    try {
      Joined now = joined;
      if (now != null) {
        now.leadership.review(status());
      }
      if (!trouble.isEmpty()) {
        return;
      } else if (now == null) {
        join();
      } else if (Roster.isRemoved(status(), gossip.working())
          || (now.consensus.hasStopped() && !status().membership().members().contains(self))) {
        parts.log.markRemoved();
        refuse(removal());
      } else if (now.consensus.hasStopped()) {
        fail(new IOException("its log cannot be written"));
      } else {
        now.roster.review(status(), gossip.working());
        now.consensus.trim(parts.replica.synced());
      }
    } catch (StartupException e) {
      refuse(String.valueOf(e.getMessage()));
    } catch (IOException | RuntimeException e) {
      fail(e);
    }
  }

  private void join() throws IOException {
    if (parts.log.origin() == null) {
      formation = formation != null ? formation : new Formation(parts.options);
      RaftLog.Origin origin = formation.decide(status(), gossip.alive());
      if (origin == null) {
        return;
      }
      parts.replica.rebase(origin.founder().equals(self));
      parts.log.join(origin, self);
    }
    Consensus consensus =
        new Consensus(parts.log, parts.peers, parts.replica::wake, this::changed, this::isSafe);
    Leadership leadership =
        new Leadership(
            new Leadership.Parts(
                parts.options, consensus, parts.replica, gossip, loop, parts.workers, parts.opener),
            this::changed,
            this::fail);
    joined = new Joined(consensus, new Roster(consensus), leadership);
    parts.replica.start();
  }

  private boolean isSafe(long index) {
    List<Member> voters = status().membership().voters();
    return parts.replica.synced() >= index
        || gossip.working().stream()
                .filter(other -> other.synced() >= index && voters.contains(other.member()))
                .count()
            > voters.size() / 2;
  }

  /** Something that the others want to know may have happened. Any thread may call it. */
  private void changed() {
    if (!loop.isShuttingDown()) {
      loop.execute(this::tick);
    }
  }

  private void follow() {
    Follower.Leader leader =
        gossip
            .leader()
            .map(
                status ->
                    new Follower.Leader(status.name(), status.address(), status.servingTerm()))
            .orElse(null);
    parts.follower.follow(leader);
  }

  /** Drops out of consensus. Its clients go on, through the others. Any thread may call it. */
  void fail(Throwable cause) {
    if (trouble.isEmpty()) {
      trouble = BrokerException.from(cause).reason();
      LOG.log(
          ERROR,
          "Node '%s' no longer keeps a copy of the cluster's data. Remove the cause, then restart it: %s"
              .formatted(self.name(), trouble),
          cause);
      joined().ifPresent(now -> now.consensus.stop());
    }
  }

  CompletableFuture<?> stop() {
    trouble = "it is stopping";
    return joined().orElseThrow().consensus.stop();
  }

  private void refuse(String reason) {
    trouble = reason;
    refused = true;
    LOG.log(ERROR, reason);
    joined().ifPresent(now -> now.consensus.stop());
    parts.follower.stop(reason);
  }

  private String removal() {
    return "Node '%s' has been removed from its cluster. To add it again, start it on an empty data folder in place of %s."
        .formatted(self.name(), parts.options.dataDir());
  }
}
