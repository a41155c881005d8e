package io.leveret.adapter.outbound;

import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Transaction;
import io.leveret.jms.link.Channels;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.LocalTransaction;
import jakarta.resource.spi.LocalTransactionException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The transaction of a pool that is configured without XA. */
final class LocalWork implements LocalTransaction {
  private final Channels channels;
  private volatile @Nullable Transaction transaction;

  LocalWork(Channels channels) {
    this.channels = channels;
  }

  boolean isActive() {
    return transaction != null;
  }

  void abandon() {
    Transaction open = transaction;
    transaction = null;
    if (open != null && channels.link().isOpen()) {
      CompletableFuture<Void> unused = open.rollback();
    }
  }

  @Override
  public void begin() throws ResourceException {
    if (isActive()) {
      throw new LocalTransactionException("A local transaction has begun already");
    }
    try {
      transaction = channels.link().home().begin();
      channels.enlist(transaction);
    } catch (BrokerException e) {
      throw new LocalTransactionException(e.getMessage(), e);
    }
  }

  @Override
  public void commit() throws ResourceException {
    end(Transaction::commit);
  }

  @Override
  public void rollback() throws ResourceException {
    end(Transaction::rollback);
  }

  private void end(Function<Transaction, CompletableFuture<Void>> outcome)
      throws ResourceException {
    Transaction ending = transaction;
    if (ending == null) {
      throw new LocalTransactionException("No local transaction has begun");
    }
    transaction = null;
    try {
      channels.enlist(null);
      BrokerException.await(outcome.apply(ending));
    } catch (BrokerException e) {
      throw new LocalTransactionException(e.getMessage(), e);
    }
  }
}
