package io.leveret.broker.amqp;

import static io.leveret.broker.session.ReplyCode.PRECONDITION_FAILED;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Transaction;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The open transactions of JMS clients. They are found by their random ids, so that a session of
 * another connection can join one. Thread-safe.
 */
final class JmsTransactions {
  private final Map<UUID, Open> open = new ConcurrentHashMap<>();

  /** A transaction, with a count of the work that has reached it. */
  static final class Open {
    final Transaction transaction;
    final AtomicLong operations = new AtomicLong();
    volatile String failure = "some of its work did not arrive";

    private Open(Transaction transaction) {
      this.transaction = transaction;
    }

    /** Takes a last step, unless the client sent more work than arrived: then it rolls back. */
    CompletableFuture<Void> ifWhole(long sent, Supplier<CompletableFuture<Void>> step) {
      return sent == operations.get()
          ? step.get()
          : transaction.rollback().thenCompose(done -> failedFuture(rolledBack(failure)));
    }
  }

  void begin(UUID id, Transaction transaction) {
    if (open.putIfAbsent(id, new Open(transaction)) != null) {
      throw PRECONDITION_FAILED.because("the transaction " + id + " has begun already");
    }
  }

  @Nullable Open find(UUID id) {
    return open.get(id);
  }

  Open take(UUID id) {
    return requireNonNull(open.remove(id));
  }

  static BrokerException rolledBack(String why) {
    return PRECONDITION_FAILED.because("the transaction is rolled back: " + why);
  }
}
