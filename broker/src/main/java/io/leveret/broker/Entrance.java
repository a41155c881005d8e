package io.leveret.broker;

import io.leveret.broker.access.Account;
import io.leveret.broker.access.Grant;
import io.leveret.broker.access.Logins;
import io.leveret.broker.access.Users;
import io.leveret.broker.amqp.Gate;
import io.leveret.broker.engine.Engine;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Connection;
import io.leveret.broker.session.Connector;
import java.net.InetAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Joins logins to the engine, for AMQP clients and for code in this JVM. */
record Entrance(Engine engine, Users users, Logins logins) implements Gate, Connector {
  @Override
  public CompletableFuture<Account> logIn(String user, String password, InetAddress from) {
    return logins.byPassword(user, password, from);
  }

  @Override
  public CompletableFuture<Account> logInCertified(String user, InetAddress from) {
    return logins.byCertificate(user, from);
  }

  @Override
  public Connection open(Account account, String vhost) {
    return engine.connect(vhost, users.grant(account, vhost));
  }

  @Override
  public Connection connect(String vhost) {
    return engine.connect(vhost, Grant.ALL);
  }

  @Override
  public Connection connect(String vhost, String user, String password) {
    try {
      return open(logIn(user, password, InetAddress.getLoopbackAddress()).join(), vhost);
    } catch (CompletionException e) {
      throw BrokerException.from(e);
    }
  }
}
