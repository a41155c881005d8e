package io.leveret.adapter.bridge;

import io.leveret.jms.link.Failures;
import jakarta.jms.JMSException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * A two-phase commit that needs no log. The steps always come in one order: they prepare, we
 * prepare, they commit, we commit. So after any crash, a batch that Leveret has prepared is to be
 * committed, and any other is to be rolled back. That is settled before the next batch begins,
 * which keeps the order.
 */
final class TwoPhases implements Committer {
  private static final int TIMEOUT_SECONDS = 120;

  private final XAResource ours;
  private final End theirs;
  private final BatchIds ids;
  private final boolean inbound;

  /** A batch whose prepare Leveret's store has not answered. It may be on the disk all the same. */
  private final AtomicReference<@Nullable Branch> unanswered;

  private final List<Branch> unprepared = new ArrayList<>();
  private boolean recovered;

  TwoPhases(
      End ours,
      End theirs,
      BatchIds ids,
      boolean inbound,
      AtomicReference<@Nullable Branch> unanswered) {
    this.ours = ours.resource();
    this.theirs = theirs;
    this.ids = ids;
    this.inbound = inbound;
    this.unanswered = unanswered;
  }

  @Override
  public End begin() throws Exception {
    if (!recovered) {
      recover();
      theirs.resource().setTransactionTimeout(TIMEOUT_SECONDS);
      recovered = true;
    }
    ids.advance();
    unprepared.add(ourBranch().start());
    unprepared.add(theirBranch().start());
    return theirs;
  }

  @Override
  public void commit(boolean empty) throws XAException {
    Branch our = ourBranch();
    Branch their = theirBranch();
    if (empty) {
      their.commitInOnePhase();
      our.commitInOnePhase();
      unprepared.clear();
      return;
    }
    their.end();
    boolean theyHaveWork = their.prepare();
    our.end();
    unprepared.clear();
    boolean weHaveWork = prepareOurs(our, their);
    finish(theyHaveWork ? their : null, weHaveWork ? our : null);
  }

  private boolean prepareOurs(Branch our, Branch their) throws XAException {
    try {
      return our.prepare();
    } catch (XAException e) {
      if (isRollback(e)) {
        their.discard();
      } else if (!Failures.isOutage(e)) { // A cluster tells the next connection the outcome.
        unanswered.set(our);
      }
      throw e;
    }
  }

  private void finish(@Nullable Branch their, @Nullable Branch our) throws XAException {
    try {
      if (their != null) {
        their.resource().commit(their.xid(), false);
      }
    } catch (XAException e) {
      if (our != null && mustUndoOursAfter(e)) {
        our.resource().rollback(our.xid());
      }
      forgetIfHeuristic(their, e);
      throw e;
    }
    if (our != null) {
      our.resource().commit(our.xid(), false);
    }
  }

  /** Follows what became of their side. In doubt it repeats the batch, rather than lose it. */
  private boolean mustUndoOursAfter(XAException commit) throws XAException {
    return switch (commit.errorCode) {
      case XAException.XA_HEURRB -> true;
      case XAException.XA_HEURMIX, XAException.XA_HEURHAZ -> !inbound;
      // By XA this is a rollback, but providers also say it when they cannot tell.
      case XAException.XAER_RMERR ->
          !inbound && prepared(theirs.resource(), ids.theirs()).isEmpty();
      default -> isRollback(commit);
    };
  }

  private void recover() throws XAException {
    List<Branch> our = prepared(ours, ids.ours());
    List<Branch> their = prepared(theirs.resource(), ids.theirs());
    Branch unknown = unanswered.get();
    for (Branch branch : their) {
      if (our.stream().anyMatch(branch::isPartnerOf)) {
        continue;
      } else if (unknown != null && unknown.isPartnerOf(branch)) {
        throw new IllegalStateException(
            "Leveret's store failed during a commit, whose outcome only a restart can show");
      }
      try {
        branch.resource().rollback(branch.xid());
      } catch (XAException e) {
        forgetIfHeuristic(branch, e);
        throw e;
      }
    }
    for (Branch branch : our) {
      finish(their.stream().filter(branch::isPartnerOf).findAny().orElse(null), branch);
    }
    // Some providers keep an unprepared branch, and its messages, after its client has died.
    if (our.isEmpty() && their.isEmpty()) {
      theirBranch().discard();
    }
  }

  private static List<Branch> prepared(XAResource resource, Xid model) throws XAException {
    List<Branch> branches = new ArrayList<>();
    Xid[] all = resource.recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN);
    for (Xid xid : all == null ? new Xid[0] : all) {
      if (BatchIds.isLike(xid, model)) {
        branches.add(new Branch(resource, xid));
      }
    }
    return branches;
  }

  private static void forgetIfHeuristic(@Nullable Branch branch, XAException e) throws XAException {
    if (branch != null
        && e.errorCode >= XAException.XA_HEURMIX
        && e.errorCode <= XAException.XA_HEURHAZ) {
      branch.resource().forget(branch.xid());
    }
  }

  private static boolean isRollback(XAException e) {
    return e.errorCode >= XAException.XA_RBBASE && e.errorCode <= XAException.XA_RBEND;
  }

  private Branch ourBranch() {
    return new Branch(ours, ids.ours());
  }

  private Branch theirBranch() {
    return new Branch(theirs.resource(), ids.theirs());
  }

  @Override
  public void close() throws JMSException {
    unprepared.forEach(Branch::abandon);
    theirs.close();
  }
}
