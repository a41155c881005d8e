package io.leveret.adapter.bridge;

import jakarta.jms.JMSException;
import jakarta.transaction.Status;
import jakarta.transaction.SystemException;
import jakarta.transaction.TransactionManager;
import java.util.List;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;

/**
 * Leaves the commit, and its recovery, to the server's transaction manager. A pooled connection
 * joins only the transaction in which it is taken, so each batch takes one.
 */
final class ServerTransactions implements Committer {
  private static final List<String> NAMES =
      List.of(
          "java:/TransactionManager",
          "java:appserver/TransactionManager",
          "java:comp/TransactionManager");

  private final TransactionManager manager;
  private final End ours;
  private final Provider provider;
  private @Nullable End theirs;

  ServerTransactions(End ours, Provider provider) throws NamingException {
    this.manager = findManager();
    this.ours = ours;
    this.provider = provider;
  }

  @Override
  public End begin() throws Exception {
    manager.begin();
    if (!manager.getTransaction().enlistResource(ours.resource())) {
      throw new SystemException("The server has not taken Leveret into its transaction");
    }
    theirs = provider.open(false);
    return theirs;
  }

  @Override
  public void commit(boolean empty) throws Exception {
    giveBack();
    if (empty) {
      manager.rollback();
    } else {
      manager.commit();
    }
  }

  @Override
  public void close() throws JMSException, SystemException {
    try {
      giveBack();
    } finally {
      if (manager.getStatus() != Status.STATUS_NO_TRANSACTION) {
        manager.rollback();
      }
    }
  }

  private void giveBack() throws JMSException {
    End taken = theirs;
    theirs = null;
    if (taken != null) {
      taken.close();
    }
  }

  @SuppressWarnings("BanJNDI") // The names are fixed.
  private static TransactionManager findManager() throws NamingException {
    NamingException missing =
        new NamingException(
            "The factory is a pool, and the server has no transaction manager among " + NAMES);
    for (String name : NAMES) {
      try {
        return InitialContext.doLookup(name);
      } catch (NamingException e) {
        missing.addSuppressed(e);
      }
    }
    throw missing;
  }
}
