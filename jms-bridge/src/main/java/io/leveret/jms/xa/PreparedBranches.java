package io.leveret.jms.xa;

import io.leveret.broker.session.BranchId;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Transaction;
import io.leveret.jms.link.Link;
import java.util.Set;

/**
 * The two phases of a commit. As it stands, this leaves a prepared branch to the broker alone, and
 * reaches it by the caller's link. Each method waits, and throws the broker's refusal.
 */
public class PreparedBranches {
  public void prepare(BranchId id, Transaction work, Link link) {
    BrokerException.await(work.prepare(id));
  }

  /** Commits or rolls back a branch. Returns false if there is none. */
  public boolean resolve(BranchId id, boolean commit, Link link) {
    Transaction work = BrokerException.await(link.home().prepared()).get(id);
    if (work != null) {
      BrokerException.await(commit ? work.commit() : work.rollback());
    }
    return work != null;
  }

  public Set<BranchId> list(Link link) {
    return BrokerException.await(link.home().prepared()).keySet();
  }
}
