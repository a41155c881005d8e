package io.leveret.adapter.remote;

import io.leveret.broker.remote.RemoteConnector;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Connection;
import io.leveret.broker.session.ReplyCode;
import io.leveret.broker.util.OwnedThreads;
import io.leveret.jms.link.Login;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Logs an outage or a refused login once, however many sessions run into it. */
final class WatchedConnector implements Approach {
  private static final Logger LOG = System.getLogger(WatchedConnector.class.getName());

  /** Applications may try any number of user names. */
  private static final int MAX_REFUSED = 1_000;

  private static final long GOODBYE_MS = 2_000;

  private final RemoteConnector remote;
  private final Set<Connection> open = ConcurrentHashMap.newKeySet();
  private final Set<Login> refused = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean away = new AtomicBoolean();
  private final AtomicBoolean toldOfPlainAmqp = new AtomicBoolean();

  WatchedConnector(RemoteConnector remote) {
    this.remote = remote;
  }

  @Override
  public Connection connect(String vhost) {
    return watch(vhost, null, () -> remote.connect(vhost));
  }

  @Override
  public Connection connect(String vhost, String user, String password) {
    return watch(vhost, user, () -> remote.connect(vhost, user, password));
  }

  @Override
  public String vhost() {
    return remote.vhost();
  }

  @Override
  public boolean answers() {
    try {
      connect(vhost()).close();
      return true;
    } catch (BrokerException logged) {
      return false;
    }
  }

  @Override
  public boolean keepsOut(Login login) {
    return away.get() || refused.contains(new Login(login.vhost(), login.user(), null));
  }

  /** A RabbitMQ in an alarm reads no goodbye, and each connection would wait long for an answer. */
  @Override
  public void close() {
    OwnedThreads threads = new OwnedThreads("leveret-goodbye");
    Thread goodbyes = threads.newThread(() -> List.copyOf(open).forEach(Connection::close));
    goodbyes.start();
    try {
      goodbyes.join(GOODBYE_MS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    if (goodbyes.isAlive()) {
      away.set(true);
      remote.abort();
    }
    threads.join();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback handles both outcomes.
  private Connection watch(String vhost, @Nullable String user, Supplier<Connection> dial) {
    Login who = new Login(vhost, user, null);
    Connection connection;
    try {
      connection = dial.get();
    } catch (BrokerException e) {
      if (e.code() == ReplyCode.ACCESS_REFUSED || e.code() == ReplyCode.NOT_ALLOWED) {
        refuses(who, e);
      } else {
        isAway(e);
      }
      throw e;
    }
    accepts(who, connection);
    open.add(connection);
    connection
        .closed()
        .whenComplete(
            (closed, loss) -> {
              open.remove(connection);
              if (loss != null) {
                isAway(BrokerException.from(loss));
              }
            });
    return connection;
  }

  private void isAway(BrokerException why) {
    if (!away.getAndSet(true)) {
      LOG.log(
          Level.WARNING,
          "The broker at %s is out of reach. MDBs wait for it, and sends fail until it is back: %s"
              .formatted(remote, why.reason()));
    }
  }

  private void refuses(Login who, BrokerException why) {
    away.set(false);
    if (refused.size() >= MAX_REFUSED) {
      refused.clear();
    }
    if (refused.add(who)) {
      LOG.log(
          Level.WARNING,
          "The broker at %s refuses the login of %s to the vhost '%s'. MDBs with that login keep trying: %s"
              .formatted(
                  remote,
                  who.user() == null ? "the address's user" : "'" + who.user() + "'",
                  who.vhost(),
                  why.reason()));
    }
  }

  private void accepts(Login who, Connection connection) {
    boolean wasRefused = refused.remove(who);
    if (away.getAndSet(false) || wasRefused) {
      LOG.log(Level.INFO, "The broker at " + remote + " is back");
    }
    if (connection.isPlainAmqp() && !toldOfPlainAmqp.getAndSet(true)) {
      LOG.log(
          Level.INFO,
          "The broker at " + remote + " has no XA, so transactions with it are at-least-once");
    }
  }
}
