package io.leveret.broker.cluster.relay.uplink;

import io.leveret.broker.amqp.Gate;
import io.leveret.broker.cluster.relay.Ask;
import io.leveret.broker.cluster.relay.RelayFields;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.session.Connection;
import io.leveret.broker.session.Connector;
import java.net.InetAddress;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Lets this node's clients in, with the leader checking their logins. Thread-safe. */
public record Doorway(Uplink uplink) implements Gate, Connector {

  @Override
  public CompletableFuture<Pass> logIn(String user, String password, InetAddress from) {
    return check(user, password, from).thenApply(passed -> vhost -> open(vhost, user, false));
  }

  @Override
  public CompletableFuture<Pass> logInCertified(String user, InetAddress from) {
    return check(user, null, from).thenApply(passed -> vhost -> open(vhost, user, false));
  }

  @Override
  public Connection connect(String vhost) {
    return RelayConnection.await(open(vhost, null, true));
  }

  @Override
  public Connection connect(String vhost, String user, String password) {
    RelayConnection.await(check(user, password, InetAddress.getLoopbackAddress()));
    return RelayConnection.await(open(vhost, user, true));
  }

  private CompletableFuture<?> check(String user, @Nullable String password, InetAddress from) {
    Encoder login = RelayFields.putOptional(new Encoder().putLongString(user), password);
    return uplink.ask(Ask.LOG_IN, 0, RelayFields.putAddress(login, from));
  }

  private CompletableFuture<Connection> open(String vhost, @Nullable String user, boolean mayWait) {
    return new RelayConnection(uplink, vhost, user, mayWait).open();
  }
}
