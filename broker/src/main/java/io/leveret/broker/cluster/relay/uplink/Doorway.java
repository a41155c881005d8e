package io.leveret.broker.cluster.relay.uplink;

import io.leveret.broker.amqp.Gate;
import io.leveret.broker.cluster.relay.Ask;
import io.leveret.broker.cluster.relay.RelayFields;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Connection;
import io.leveret.broker.session.Connector;
import java.net.InetAddress;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Lets this node's clients in, with the leader checking their logins. Thread-safe. */
public record Doorway(Uplink uplink) implements Gate, Connector {

  @Override
  public CompletableFuture<Pass> logIn(String user, String password, InetAddress from) {
    return check(user, password, from);
  }

  @Override
  public CompletableFuture<Pass> logInCertified(String user, InetAddress from) {
    return check(user, null, from);
  }

  @Override
  public Connection connect(String vhost) {
    return BrokerException.await(open(vhost, null, true));
  }

  @Override
  public Connection connect(String vhost, String user, String password) {
    BrokerException.await(check(user, password, InetAddress.getLoopbackAddress()));
    return BrokerException.await(open(vhost, user, true));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It only passes a cancellation on.
  private CompletableFuture<Pass> check(String user, @Nullable String password, InetAddress from) {
    long id = uplink.nextId();
    Encoder login = RelayFields.putOptional(new Encoder().putLongString(user), password);
    CompletableFuture<Pass> pass =
        uplink
            .ask(Ask.LOG_IN, id, RelayFields.putAddress(login, from))
            .thenApply(passed -> vhost -> open(vhost, user, false));
    pass.whenComplete(
        (given, failure) -> {
          if (pass.isCancelled()) {
            uplink.tell(Ask.FORGET_LOGIN, id, new Encoder(0));
          }
        });
    return pass;
  }

  private CompletableFuture<Connection> open(String vhost, @Nullable String user, boolean mayWait) {
    return new RelayConnection(uplink, vhost, user, mayWait).open();
  }
}
