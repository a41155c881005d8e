package io.leveret.broker.cluster.raft;

import static java.lang.System.Logger.Level.INFO;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.leveret.broker.cluster.net.Peers;
import io.leveret.broker.cluster.net.Topic;
import io.microraft.MembershipChangeMode;
import io.microraft.Ordered;
import io.microraft.RaftConfig;
import io.microraft.RaftNode;
import io.microraft.RaftNodeStatus;
import io.microraft.impl.RaftNodeImpl;
import io.microraft.model.message.AppendEntriesSuccessResponse;
import io.microraft.model.message.InstallSnapshotRequest;
import io.microraft.model.message.RaftMessage;
import io.microraft.report.RaftGroupMembers;
import io.microraft.report.RaftTerm;
import io.microraft.statemachine.StateMachine;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.logging.Level;
import java.util.logging.Logger;

/** This node's part in the cluster's one Raft group. For the peers' loop. */
@SuppressWarnings("FutureReturnValueIgnored") // What matters shows in MicroRaft's reports.
public final class Consensus {
  private static final System.Logger LOG = System.getLogger(Consensus.class.getName());

  /** MicroRaft logs every snapshot and vote. The field keeps the level from being collected. */
  private static final Logger LIBRARY_LOG = Logger.getLogger("io.microraft");

  /** The entries since the last snapshot are read back whole at a start. */
  private static final long SNAPSHOT_BYTES = 32 << 20;

  private static final long RETRY_MS = 20;

  /** In real time: a heartbeat every 250 ms, and an election after 1.25 s without one. */
  private static final RaftConfig CONFIG =
      RaftConfig.newBuilder()
          .setLeaderHeartbeatPeriodSecs(1)
          .setLeaderHeartbeatTimeoutSecs(5)
          .setLeaderElectionTimeoutMillis(300 * Pace.FACTOR)
          .setCommitCountToTakeSnapshot(4096)
          .setMaxPendingLogEntryCount(1024)
          .setTransferSnapshotsFromFollowersEnabled(false)
          .build();

  private final RaftLog log;
  private final Pace pace;
  private final RaftNode node;
  private final Runnable committed;
  private final LongPredicate isSafe;
  private final TrueMajority majority = new TrueMajority();

  /**
   * Starts on a log that has joined a cluster.
   *
   * @param committed called when more is committed
   * @param changed called, inside MicroRaft, when the role or the members may have changed
   * @param isSafe tells whether the entries up to an index would survive without this log
   */
  public Consensus(
      RaftLog log, Peers peers, Runnable committed, Runnable changed, LongPredicate isSafe)
      throws IOException {
    if (LIBRARY_LOG.getLevel() == null) {
      LIBRARY_LOG.setLevel(Level.SEVERE);
    }
    Long cluster = requireNonNull(log.origin()).cluster();
    this.log = log;
    this.committed = committed;
    this.isSafe = isSafe;
    this.pace = new Pace(peers.loop());
    this.node =
        RaftNode.newBuilder()
            .setGroupId(cluster)
            .setRestoredState(log.restore())
            .setConfig(CONFIG)
            .setExecutor(pace)
            .setClock(pace)
            .setStore(log)
            .setTransport(new PeerTransport(peers))
            .setStateMachine(new CommitMark(log, committed))
            .setRaftNodeReportListener(report -> reported(changed))
            .build();
    peers.hear(Topic.RAFT, in -> receive(RaftCodec.decode(in)));
    node.start();
  }

  private void reported(Runnable changed) {
    LogStart.mend(((RaftNodeImpl) node).state().log());
    changed.run();
  }

  void receive(RaftMessage message) {
    if (!message.getGroupId().equals(node.getGroupId())) {
      return;
    } else if (message instanceof AppendEntriesSuccessResponse answer) {
      majority.admit(answer, node.getEffectiveMembers().getVotingMembers()).forEach(node::handle);
    } else if (!(message instanceof InstallSnapshotRequest snapshot) || mayInstall(snapshot)) {
      node.handle(message);
    }
  }

  /**
   * A snapshot drops this log's last entries, and brings no data in their place. Some may be
   * committed, with this as one of their two copies, so the replica must get them first.
   */
  private boolean mayInstall(InstallSnapshotRequest snapshot) {
    long dropped = Math.min(snapshot.getSnapshotIndex(), log.lastIndex());
    if (dropped <= log.committed() || isSafe.test(dropped)) {
      return true;
    }
    log.want(dropped);
    committed.run();
    return false;
  }

  /**
   * Only notes what is committed. The replica applies it, on its own thread and in its own time.
   */
  private record CommitMark(RaftLog log, Runnable committed) implements StateMachine {
    @Override
    public Object runOperation(long index, Object operation) {
      log.commit(index);
      committed.run();
      return index;
    }

    @Override
    public void takeSnapshot(long index, Consumer<Object> chunks) {
      chunks.accept(Snapshot.NO_DATA);
      runOperation(index, Snapshot.NO_DATA);
    }

    @Override
    public void installSnapshot(long index, List<Object> chunks) {
      runOperation(index, Snapshot.NO_DATA);
    }

    @Override
    public Object getNewTermOperation() {
      return new Payload(Payload.NOTHING);
    }
  }

  /** Returns the term in which this node leads, or 0 if it does not. Any thread may call it. */
  public int leadingTerm() {
    RaftTerm term = node.getTerm();
    return !hasStopped() && node.getLocalEndpoint().equals(term.getLeaderEndpoint())
        ? term.getTerm()
        : 0;
  }

  public boolean hasStopped() {
    return node.getStatus() == RaftNodeStatus.TERMINATED;
  }

  /** Returns the committed members. Any thread may call it. */
  public Membership membership() {
    RaftGroupMembers group = node.getCommittedMembers();
    return Membership.of(group.getLogIndex(), group.getMembers(), group.getVotingMembers());
  }

  /**
   * Appends an entry, if this node still leads in that term, and gives its index once it is
   * committed. If it is not appended, the future has failed on return. Never call it from a
   * callback of consensus.
   */
  public CompletableFuture<Long> propose(int term, byte[] data) {
    return term != leadingTerm()
        ? failedFuture(new IOException("this node no longer leads"))
        : pace.directly(() -> node.<Long>replicate(new Payload(data)))
            .thenApply(Ordered::getResult);
  }

  /**
   * Like {@link #propose}, but waits while a new leader takes no entries: during a handover, and
   * after a restart until it has learned how much of its log is committed.
   */
  public CompletableFuture<Long> proposeFirst(int term, byte[] data) {
    CompletableFuture<Long> index = propose(term, data);
    if (!index.isCompletedExceptionally() || term != leadingTerm()) {
      return index;
    }
    CompletableFuture<Void> later = new CompletableFuture<>();
    pace.schedule(() -> later.complete(null), RETRY_MS * Pace.FACTOR, TimeUnit.MILLISECONDS);
    return later.thenCompose(due -> proposeFirst(term, data));
  }

  public CompletableFuture<?> admit(Member member) {
    return change(member, MembershipChangeMode.ADD_LEARNER, "joins the cluster, and catches up");
  }

  public CompletableFuture<?> promote(Member member) {
    return change(
        member, MembershipChangeMode.ADD_OR_PROMOTE_TO_FOLLOWER, "has caught up, and votes");
  }

  public CompletableFuture<?> remove(Member member) {
    return change(member, MembershipChangeMode.REMOVE_MEMBER, "is no longer a member");
  }

  private CompletableFuture<?> change(Member member, MembershipChangeMode mode, String outcome) {
    return node.changeMembership(member, mode, node.getCommittedMembers().getLogIndex())
        .thenRun(
            () ->
                LOG.log(
                    INFO, "Node '" + member.name() + "' at " + member.address() + " " + outcome));
  }

  /** Completes once this node no longer leads. */
  public CompletableFuture<?> handOverTo(Member successor) {
    return node.transferLeadership(successor);
  }

  /** Keeps the log short, given how far the replica has synced. */
  public void trim(long synced) throws IOException {
    if (log.bytesSinceSnapshot() >= SNAPSHOT_BYTES && log.committed() > 0) {
      node.takeSnapshot();
    }
    log.release(synced);
  }

  public CompletableFuture<?> stop() {
    return node.terminate();
  }
}
