package io.leveret.broker;

import static java.util.concurrent.CompletableFuture.completedFuture;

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

/** Joins logins to the engine, for AMQP clients and for code in this JVM. */
record Entrance(Engine engine, Users users, Logins logins) implements Gate, Connector {

  @Override
  public CompletableFuture<Pass> logIn(String user, String password, InetAddress from) {
    return passFor(logins.byPassword(user, password, from));
  }

  @Override
  public CompletableFuture<Pass> logInCertified(String user, InetAddress from) {
    return passFor(logins.byCertificate(user, from));
  }

  @Override
  public Connection connect(String vhost) {
    return engine.connect(vhost, Grant.ALL);
  }

  @Override
  public Connection connect(String vhost, String user, String password) {
    Pass pass = BrokerException.await(logIn(user, password, InetAddress.getLoopbackAddress()));
    return BrokerException.await(pass.open(vhost));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It only passes a cancellation on.
  private CompletableFuture<Pass> passFor(CompletableFuture<Account> login) {
    CompletableFuture<Pass> pass =
        login.thenApply(
            account ->
                vhost -> completedFuture(engine.connect(vhost, users.grant(account, vhost))));
    pass.whenComplete((given, failure) -> login.cancel(false));
    return pass;
  }
}
