package io.leveret.jms.xa;

import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.ReplyCode;
import io.leveret.jms.link.Link;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/**
 * The XA branches of one broker. All its XAResources are the same resource manager, so a
 * transaction manager joins them on one branch, and commits that in one phase.
 */
public final class ResourceManager {
  /** How long a branch that timed out is remembered, to tell a late commit why it fails. */
  private static final long REMEMBER_NS = TimeUnit.MINUTES.toNanos(10);

  private final Map<BranchXid, Branch> branches = new ConcurrentHashMap<>();

  /** The branches that were prepared through here, and that no second phase has come for. */
  private final Set<BranchXid> voted = ConcurrentHashMap.newKeySet();

  private final AtomicBoolean sweepIsDue = new AtomicBoolean();
  private final PreparedBranches prepared;
  private boolean timesItself;

  public ResourceManager() {
    this(new PreparedBranches());
  }

  public ResourceManager(PreparedBranches prepared) {
    this.prepared = prepared;
  }

  /** Makes one that needs no calls of {@link #rollBackOverdue}, for use outside a container. */
  public static ResourceManager selfTimed() {
    ResourceManager manager = new ResourceManager();
    manager.timesItself = true;
    return manager;
  }

  /** Looks once a second while there are branches, on the JDK's own timer. */
  private void sweepSoon() {
    if (!branches.isEmpty() && sweepIsDue.compareAndSet(false, true)) {
      CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS)
          .execute(
              () -> {
                sweepIsDue.set(false);
                sweepSoon();
                rollBackOverdue();
              });
    }
  }

  /** Rolls back the branches that are past their timeout, so that their messages are free again. */
  public void rollBackOverdue() {
    for (Branch branch : branches.values()) {
      if (branch.isOverdueBy(0) && branch.doom != XAException.XA_RBTIMEOUT) {
        abort(branch, XAException.XA_RBTIMEOUT);
      }
    }
    branches.values().removeIf(branch -> branch.doom != 0 && branch.isOverdueBy(REMEMBER_NS));
  }

  /** Rolls a branch back, unless its transaction manager has begun to decide it. */
  void abort(Branch branch, int reason) {
    // Whoever takes a branch out of the map decides its outcome, so this holds its entry.
    Branch held =
        branches.computeIfPresent(
            branch.xid,
            (xid, same) -> {
              same.doom = reason;
              return same;
            });
    if (held != null) {
      CompletableFuture<Void> unused = held.transaction.rollback();
    }
  }

  Branch begin(Xid xid, Link link, int timeoutSeconds) throws XAException {
    Branch branch = new Branch(BranchXid.of(xid), link.home().begin(), timeoutSeconds);
    if (voted.contains(branch.xid) || branches.putIfAbsent(branch.xid, branch) != null) {
      throw failure(XAException.XAER_DUPID, "The branch " + branch.xid + " has begun already");
    } else if (timesItself && timeoutSeconds > 0) {
      sweepSoon();
    }
    return branch;
  }

  boolean isActive(Branch branch) {
    return branch.doom == 0 && branch.equals(branches.get(branch.xid));
  }

  Branch find(Xid xid) throws XAException {
    Branch branch = branches.get(BranchXid.of(xid));
    if (branch == null) {
      throw notOpen(xid);
    }
    return branch;
  }

  int prepare(Xid xid, Link link) throws XAException {
    Branch branch = takeForCommit(xid);
    if (branch.transaction.isEmpty()) {
      decide(() -> BrokerException.await(branch.transaction.commit()));
      return XAResource.XA_RDONLY;
    }
    decide(() -> prepared.prepare(branch.xid.toBranchId(), branch.transaction, link));
    voted.add(branch.xid);
    return XAResource.XA_OK;
  }

  void commit(Xid xid, boolean onePhase, Link link) throws XAException {
    if (onePhase) {
      Branch branch = takeForCommit(xid);
      decide(() -> BrokerException.await(branch.transaction.commit()));
    } else if (branches.containsKey(BranchXid.of(xid))) {
      throw failure(XAException.XAER_PROTO, "The branch " + BranchXid.of(xid) + " is not prepared");
    } else {
      resolve(xid, true, link);
    }
  }

  void rollback(Xid xid, Link link) throws XAException {
    Branch branch = branches.remove(BranchXid.of(xid));
    if (branch != null) {
      undo(branch);
    } else {
      resolve(xid, false, link);
    }
  }

  Xid[] recover(Link link) throws XAException {
    return finish(() -> prepared.list(link)).stream().map(BranchXid::of).toArray(Xid[]::new);
  }

  private Branch takeForCommit(Xid xid) throws XAException {
    Branch branch = branches.remove(BranchXid.of(xid));
    if (branch == null) {
      throw notOpen(xid);
    }
    int doom = branch.isOverdueBy(0) ? XAException.XA_RBTIMEOUT : branch.doom;
    if (doom != 0) {
      undo(branch);
      throw failure(
          doom,
          "The branch "
              + branch.xid
              + (doom == XAException.XA_RBTIMEOUT ? " timed out" : " failed")
              + ", and is rolled back");
    }
    return branch;
  }

  private void resolve(Xid xid, boolean commit, Link link) throws XAException {
    BranchXid branch = BranchXid.of(xid);
    voted.remove(branch);
    if (!finish(() -> prepared.resolve(branch.toBranchId(), commit, link))) {
      throw unknown(xid);
    }
  }

  private XAException notOpen(Xid xid) throws XAException {
    BranchXid branch = BranchXid.of(xid);
    return voted.contains(branch)
        ? failure(XAException.XAER_PROTO, "The branch " + branch + " is prepared")
        : unknown(xid);
  }

  private static void undo(Branch branch) throws XAException {
    finish(() -> BrokerException.await(branch.transaction.rollback()));
  }

  /** Takes a step that the broker may still refuse by rolling back. */
  private static void decide(Runnable step) throws XAException {
    try {
      step.run();
    } catch (BrokerException e) {
      throw failure(
          e.code() == ReplyCode.PRECONDITION_FAILED
              ? XAException.XA_RBROLLBACK
              : XAException.XAER_RMFAIL,
          e);
    }
  }

  /** Takes a step that the transaction manager should try again if it fails. */
  private static <T> T finish(Supplier<T> step) throws XAException {
    try {
      return step.get();
    } catch (BrokerException e) {
      throw failure(XAException.XAER_RMFAIL, e);
    }
  }

  static XAException unknown(Xid xid) throws XAException {
    return failure(XAException.XAER_NOTA, "There is no branch " + BranchXid.of(xid));
  }

  static XAException failure(int code, BrokerException cause) {
    XAException failure = failure(code, String.valueOf(cause.getMessage()));
    failure.initCause(cause);
    return failure;
  }

  static XAException failure(int code, String reason) {
    XAException failure = new XAException(reason);
    failure.errorCode = code;
    return failure;
  }
}
