package io.leveret.adapter.bridge;

import jakarta.jms.JMSException;
import java.io.IOException;
import javax.transaction.xa.XAException;

/** Commits the receiving side first, so that a crash in between repeats a batch and loses none. */
final class OneAfterAnother implements Committer {
  private final End ours;
  private final End theirs;
  private final BatchIds ids;
  private final boolean inbound;

  OneAfterAnother(End ours, End theirs, BatchIds ids, boolean inbound) {
    this.ours = ours;
    this.theirs = theirs;
    this.ids = ids;
    this.inbound = inbound;
  }

  @Override
  public End begin() throws JMSException, IOException, XAException {
    // A server's pool may quietly give a session that acknowledges each message as it is read.
    if (!theirs.session.getTransacted()) {
      throw new JMSException("The factory gives no transacted session, so it needs xa = true");
    }
    ids.advance();
    ourBranch().start();
    return theirs;
  }

  @Override
  public void commit(boolean empty) throws JMSException, XAException {
    if (inbound) {
      ourBranch().commitInOnePhase();
      theirs.session.commit();
    } else {
      theirs.session.commit();
      ourBranch().commitInOnePhase();
    }
  }

  private Branch ourBranch() {
    return new Branch(ours.resource(), ids.ours());
  }

  @Override
  public void close() throws JMSException {
    ourBranch().abandon();
    theirs.close();
  }
}
