package io.leveret.broker.remote;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.leveret.broker.session.Binding;
import io.leveret.broker.session.ExchangeSpec;
import io.leveret.broker.session.QueueInfo;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.session.Session;
import java.util.concurrent.CompletableFuture;

/** A session's exchange and queue methods, which its connection carries out and waits for. */
abstract class DeclaringSession implements Session {
  static final CompletableFuture<Void> DONE = completedFuture(null);

  final RemoteConnection connection;

  DeclaringSession(RemoteConnection connection) {
    this.connection = connection;
  }

  @Override
  public final CompletableFuture<Void> declareExchange(ExchangeSpec exchange) {
    connection.declarations.declareExchange(exchange);
    return DONE;
  }

  @Override
  public final CompletableFuture<Void> inspectExchange(String name) {
    connection.declarations.inspectExchange(name);
    return DONE;
  }

  @Override
  public final CompletableFuture<Void> deleteExchange(String name, boolean ifUnused) {
    connection.declarations.deleteExchange(name, ifUnused);
    return DONE;
  }

  @Override
  public final CompletableFuture<QueueInfo> declareQueue(QueueSpec queue) {
    return completedFuture(connection.declarations.declareQueue(queue));
  }

  @Override
  public final CompletableFuture<QueueInfo> inspectQueue(String name) {
    return completedFuture(connection.declarations.inspectQueue(name));
  }

  @Override
  public final CompletableFuture<Long> deleteQueue(String name, boolean ifUnused, boolean ifEmpty) {
    return completedFuture(connection.declarations.deleteQueue(name, ifUnused, ifEmpty));
  }

  @Override
  public final CompletableFuture<Long> purgeQueue(String name) {
    return completedFuture(connection.declarations.purgeQueue(name));
  }

  @Override
  public final CompletableFuture<Void> bind(Binding binding) {
    connection.declarations.bind(binding);
    return DONE;
  }

  @Override
  public final CompletableFuture<Void> unbind(Binding binding) {
    connection.declarations.unbind(binding);
    return DONE;
  }
}
