package io.leveret.broker.remote;

import static io.leveret.broker.session.ReplyCode.CONNECTION_FORCED;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.leveret.broker.amqp.wire.JmsFields;
import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.session.BranchId;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Connection;
import io.leveret.broker.session.Session;
import io.leveret.broker.session.Transaction;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A connection that outlives its sockets: when one is lost, it finds another and sets up again. */
final class RemoteConnection implements Connection {
  private static final Logger LOG = System.getLogger(RemoteConnection.class.getName());
  private static final long FIRST_PAUSE_MS = 50;
  private static final long MAX_PAUSE_MS = 2_000;

  final RemoteConnector connector;
  final Declarations declarations = new Declarations(this);
  private final Dialer dialer;
  private final boolean extended;
  private final Set<RemoteSession> sessions = ConcurrentHashMap.newKeySet();
  private final CompletableFuture<Void> closed = new CompletableFuture<>();

  /** Not done while it reconnects, and failed once the connection is over. */
  private volatile CompletableFuture<Wire> current = new CompletableFuture<>();

  private RemoteConnection(RemoteConnector connector, Dialer dialer, boolean extended) {
    this.connector = connector;
    this.dialer = dialer;
    this.extended = extended;
  }

  static RemoteConnection open(RemoteConnector connector, Dialer dialer) {
    Wire wire = dialer.dial();
    RemoteConnection connection = new RemoteConnection(connector, dialer, wire.extended);
    connection.adopt(wire);
    return connection;
  }

  /** Returns the wire, or null if there is no live one. */
  @Nullable Wire wire() {
    CompletableFuture<Wire> now = current;
    Wire wire = now.isCompletedExceptionally() ? null : now.getNow(null);
    return wire != null && wire.isOpen() ? wire : null;
  }

  /** Returns a live wire, waiting while the connection finds one. */
  Wire awaitWire() {
    try {
      Wire wire = current.join();
      while (!wire.isOpen()) {
        lost(wire, wire.ended().join());
        wire = current.join();
      }
      return wire;
    } catch (CompletionException e) {
      throw BrokerException.from(e);
    }
  }

  @Override
  public Session openSession() {
    if (closed.isDone()) {
      awaitWire();
    }
    RemoteSession session = extended ? new LeveretSession(this) : new PlainSession(this);
    sessions.add(session);
    return session;
  }

  @Override
  public Transaction begin() {
    return extended ? new LeveretTransaction(this) : new PlainTransaction();
  }

  @Override
  public CompletableFuture<Map<BranchId, Transaction>> prepared() {
    if (!extended) {
      throw PlainSession.lacks("XA");
    }
    Wire wire = awaitWire();
    Decoder in = wire.await(wire.control().request(Method.JMS_RECOVER, new Encoder()));
    Map<BranchId, Transaction> branches = new HashMap<>();
    while (in.hasMore()) {
      BranchId id = JmsFields.getBranch(in);
      branches.put(id, LeveretTransaction.prepared(this, id));
    }
    return completedFuture(branches);
  }

  @Override
  public CompletableFuture<Void> mayPublish() {
    Wire wire = wire();
    return wire != null
        ? wire.allowance.available()
        : current.thenCompose(next -> next.allowance.available());
  }

  /** A client has no memory budget. */
  @Override
  public void charge(long bytes) {}

  @Override
  public @Nullable String alarm() {
    Wire wire = wire();
    return wire == null ? "the client is reconnecting" : wire.allowance.alarm();
  }

  @Override
  public boolean isPlainAmqp() {
    return !extended;
  }

  @Override
  public CompletableFuture<Void> closed() {
    return closed;
  }

  @Override
  public void close() {
    sessions.forEach(RemoteSession::close);
    Wire wire = end(CONNECTION_FORCED.because("the connection is closed"));
    closed.complete(null);
    if (wire != null) {
      wire.close();
    }
  }

  void forget(RemoteSession session) {
    sessions.remove(session);
  }

  void cancelled(String queue) {
    if (sessions.stream().noneMatch(session -> session.consumes(queue))) {
      declarations.unused(queue);
    }
  }

  private synchronized @Nullable Wire end(BrokerException reason) {
    Wire wire = wire();
    current.completeExceptionally(reason);
    current = failedFuture(reason);
    return wire;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It only starts a thread.
  private boolean adopt(Wire wire) {
    boolean wanted;
    synchronized (this) {
      wanted = current.complete(wire);
    }
    wire.ended().thenAccept(reason -> lost(wire, reason));
    return wanted;
  }

  private synchronized void lost(Wire wire, BrokerException reason) {
    if (!current.isCompletedExceptionally() && wire.equals(current.getNow(null))) {
      current = new CompletableFuture<>();
      Wire.daemon(() -> reconnect(reason), "leveret-jms-reconnect").start();
    }
  }

  private void reconnect(BrokerException loss) {
    long timeoutMs = connector.option("reconnect_timeout", 60_000);
    if (timeoutMs > 0) {
      LOG.log(Level.WARNING, "Reconnecting: {0}", loss.getMessage());
    }
    BrokerException last = loss;
    long start = System.nanoTime();
    for (long pauseMs = FIRST_PAUSE_MS;
        TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start) < timeoutMs
            && !Dialer.isFinal(last);
        pauseMs = Math.min(MAX_PAUSE_MS, 2 * pauseMs)) {
      try {
        closed.get(pauseMs, TimeUnit.MILLISECONDS);
        return;
      } catch (InterruptedException | ExecutionException | TimeoutException stillWanted) {
        try {
          resume(dialer.dial());
          return;
        } catch (RuntimeException e) {
          last = BrokerException.from(e);
        }
      }
    }
    end(last);
    closed.completeExceptionally(last);
    sessions.forEach(RemoteSession::wake);
  }

  private void resume(Wire wire) {
    try {
      if (wire.extended != extended) {
        throw CONNECTION_FORCED.because(wire.address + " is another kind of broker than the first");
      }
      declarations.restore(wire);
    } catch (RuntimeException e) {
      wire.close();
      throw e;
    }
    if (adopt(wire)) {
      LOG.log(Level.INFO, "Reconnected to {0}", wire.address);
      sessions.forEach(RemoteSession::resume);
    } else {
      wire.close();
    }
  }
}
