package io.leveret.broker;

import io.leveret.broker.access.Grant;
import io.leveret.broker.access.Users;
import io.leveret.broker.amqp.Gate;
import io.leveret.broker.engine.Engine;
import io.leveret.broker.session.Connection;
import io.leveret.broker.session.Connector;
import java.net.InetAddress;

/** Joins logins to the engine, for AMQP clients and for code in this JVM. */
record Entrance(Engine engine, Users users) implements Gate, Connector {
  @Override
  public Login logIn(String user, String password, InetAddress from) {
    Grant grant = users.authenticate(user, password, from.isLoopbackAddress());
    return vhost -> engine.connect(vhost, grant);
  }

  @Override
  public Connection connect(String vhost) {
    return engine.connect(vhost, Grant.ALL);
  }

  @Override
  public Connection connect(String vhost, String user, String password) {
    return logIn(user, password, InetAddress.getLoopbackAddress()).open(vhost);
  }
}
