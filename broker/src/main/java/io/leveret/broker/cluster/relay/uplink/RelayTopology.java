package io.leveret.broker.cluster.relay.uplink;

import io.leveret.broker.amqp.wire.JmsFields;
import io.leveret.broker.cluster.relay.Ask;
import io.leveret.broker.cluster.relay.RelayFields;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.session.Binding;
import io.leveret.broker.session.ExchangeSpec;
import io.leveret.broker.session.QueueInfo;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.session.Session;
import java.util.concurrent.CompletableFuture;

/** A session's declarations and deletions, as requests to the leader. */
abstract class RelayTopology implements Session {
  final Uplink uplink;
  final RelayConnection connection;
  final long id;

  RelayTopology(RelayConnection connection) {
    this.uplink = connection.uplink;
    this.connection = connection;
    this.id = uplink.nextId();
  }

  abstract void checkOpen();

  /** Something may have stopped being there. */
  abstract void changed();

  @Override
  public final CompletableFuture<Void> declareExchange(ExchangeSpec exchange) {
    return run(Ask.DECLARE_EXCHANGE, RelayFields.putExchange(new Encoder(), exchange));
  }

  @Override
  public final CompletableFuture<Void> inspectExchange(String name) {
    return run(Ask.INSPECT_EXCHANGE, named(name));
  }

  @Override
  public final CompletableFuture<Void> deleteExchange(String name, boolean ifUnused) {
    changed();
    return run(Ask.DELETE_EXCHANGE, named(name).putBoolean(ifUnused));
  }

  @Override
  public final CompletableFuture<QueueInfo> declareQueue(QueueSpec queue) {
    checkOpen();
    if (queue.exclusive()) {
      connection.noteExclusiveQueue();
    }
    return ask(Ask.DECLARE_QUEUE, RelayFields.putQueue(new Encoder(), queue))
        .thenApply(JmsFields::getQueue);
  }

  @Override
  public final CompletableFuture<QueueInfo> inspectQueue(String name) {
    return ask(Ask.INSPECT_QUEUE, named(name)).thenApply(JmsFields::getQueue);
  }

  @Override
  public final CompletableFuture<Long> deleteQueue(String name, boolean ifUnused, boolean ifEmpty) {
    changed();
    return ask(Ask.DELETE_QUEUE, named(name).putBoolean(ifUnused).putBoolean(ifEmpty))
        .thenApply(Decoder::getLong);
  }

  @Override
  public final CompletableFuture<Long> purgeQueue(String name) {
    return ask(Ask.PURGE_QUEUE, named(name)).thenApply(Decoder::getLong);
  }

  @Override
  public final CompletableFuture<Void> bind(Binding binding) {
    return run(Ask.BIND, RelayFields.putBinding(new Encoder(), binding));
  }

  @Override
  public final CompletableFuture<Void> unbind(Binding binding) {
    return run(Ask.UNBIND, RelayFields.putBinding(new Encoder(), binding));
  }

  private CompletableFuture<Void> run(Ask ask, Encoder body) {
    return ask(ask, body).thenAccept(done -> {});
  }

  private CompletableFuture<Decoder> ask(Ask ask, Encoder body) {
    checkOpen();
    return uplink.ask(ask, id, body);
  }

  private static Encoder named(String name) {
    return new Encoder().putLongString(name);
  }
}
