package io.leveret.broker.remote;

import static io.leveret.broker.session.ReplyCode.PRECONDITION_FAILED;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.leveret.broker.amqp.wire.JmsFields;
import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.session.BranchId;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Transaction;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A transaction in a remote Leveret. It begins there with its first work, and until it is prepared
 * it lives only as long as that socket. Its commit names how much work was sent, so the broker
 * never commits a part.
 */
final class LeveretTransaction implements Transaction {
  private final RemoteConnection connection;
  private final Map<WireChannel, LeveretSession> participants = new HashMap<>();
  private UUID id = JmsFields.NO_TRANSACTION;
  private @Nullable Wire home;
  private volatile boolean seenByBroker;
  private @Nullable BranchId branch;
  private long operations;
  private boolean doomed;
  private boolean over;

  LeveretTransaction(RemoteConnection connection) {
    this.connection = connection;
  }

  static LeveretTransaction prepared(RemoteConnection connection, BranchId branch) {
    LeveretTransaction transaction = new LeveretTransaction(connection);
    transaction.branch = branch;
    transaction.over = true;
    return transaction;
  }

  /** Makes sure that the broker knows the transaction before work for it comes on a wire. */
  void beginFor(Wire working) {
    Wire begunOn;
    synchronized (this) {
      checkOpen();
      if (home == null && (home = connection.wire()) != null) {
        id = UUID.randomUUID();
        home.control().send(Method.JMS_BEGIN, JmsFields.putId(WireChannel.unanswered(), id));
      }
      begunOn = home;
    }
    if (begunOn != null && begunOn != working && !seenByBroker) {
      begunOn.await(sync(begunOn));
      seenByBroker = true;
    }
  }

  /** Counts one operation, and returns the id to send it under. */
  synchronized UUID add(LeveretSession session, WireChannel channel) {
    checkOpen();
    if (home == null) {
      doomed = true;
      throw lost();
    }
    operations++;
    participants.put(channel, session);
    return id;
  }

  /** Some of its work went with a lost connection. */
  synchronized void doom() {
    doomed = true;
  }

  @Override
  public synchronized boolean isEmpty() {
    return operations == 0 && !doomed && branch == null;
  }

  @Override
  public CompletableFuture<Void> prepare(BranchId prepared) {
    return finish(prepared);
  }

  @Override
  public CompletableFuture<Void> commit() {
    BranchId prepared = branch();
    return prepared == null ? finish(null) : resolve(prepared, true);
  }

  @Override
  public CompletableFuture<Void> rollback() {
    BranchId prepared;
    synchronized (this) {
      prepared = branch;
      if (over && prepared == null) {
        return RemoteSession.DONE;
      }
      over = true;
    }
    return prepared == null ? undo() : resolve(prepared, false);
  }

  private CompletableFuture<Void> finish(@Nullable BranchId prepared) {
    Wire wire;
    boolean whole;
    synchronized (this) {
      checkOpen();
      over = true;
      wire = home;
      whole = !doomed;
    }
    if (wire == null && whole) {
      return RemoteSession.DONE;
    }
    catchUp();
    if (wire == null || !whole || !wire.isOpen()) {
      return undo().thenCompose(undone -> failedFuture(lost()));
    }
    Encoder arguments = JmsFields.putId(new Encoder(), id).putLong(operations);
    if (prepared == null) {
      return request(wire, Method.JMS_COMMIT, arguments);
    }
    synchronized (this) {
      branch = prepared;
    }
    return request(wire, Method.JMS_PREPARE, JmsFields.putBranch(arguments, prepared));
  }

  /** A lost connection rolls back too, so this cannot fail. */
  private CompletableFuture<Void> undo() {
    participants.values().forEach(RemoteSession::pauseAll);
    catchUp();
    return home == null
        ? RemoteSession.DONE
        : request(home, Method.JMS_ROLLBACK, JmsFields.putId(new Encoder(), id))
            .exceptionally(lost -> null);
  }

  /** Waits for the work that went by other sockets. The broker notices if any is missing. */
  private void catchUp() {
    for (WireChannel channel : participants.keySet()) {
      if (channel.wire != home) {
        channel.wire.await(sync(channel.wire));
      }
    }
  }

  private CompletableFuture<Void> resolve(BranchId prepared, boolean commit) {
    return request(
        connection.awaitWire(),
        Method.JMS_RESOLVE,
        JmsFields.putBranch(new Encoder(), prepared).putBoolean(commit));
  }

  private synchronized @Nullable BranchId branch() {
    return branch;
  }

  private void checkOpen() {
    if (over) {
      throw PRECONDITION_FAILED.because("the transaction is over");
    }
  }

  private static CompletableFuture<Void> sync(Wire wire) {
    return request(wire, Method.JMS_SYNC, new Encoder()).exceptionally(lost -> null);
  }

  private static CompletableFuture<Void> request(Wire wire, Method method, Encoder arguments) {
    CompletableFuture<Decoder> answer = wire.control().request(method, arguments);
    wire.out.flush();
    return answer.thenAccept(nothing -> {});
  }

  static BrokerException lost() {
    return PRECONDITION_FAILED.because(
        "the connection was lost, so the transaction is rolled back");
  }
}
