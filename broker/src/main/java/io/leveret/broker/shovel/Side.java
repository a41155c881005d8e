package io.leveret.broker.shovel;

import io.leveret.broker.access.Grant;
import io.leveret.broker.access.Grant.Kind;
import io.leveret.broker.access.Grant.Permission;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Connection;
import io.leveret.broker.session.Connector;
import io.leveret.broker.session.QueueInfo;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.session.ReplyCode;
import io.leveret.broker.session.Session;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The keys of a definition that start with {@code src} or with {@code dest}. */
record Side(
    String prefix,
    List<Endpoint> uris,
    @Nullable String queue,
    FieldTable queueArguments,
    boolean predeclared,
    @Nullable String exchange,
    @Nullable String key) {

  static Side read(String prefix, Fields fields, String shovel) {
    if (fields.oneOf(prefix + "-protocol", "amqp091", "local", "amqp10").equals("amqp10")) {
      throw new UnsupportedShovelException("a shovel cannot speak AMQP 1.0");
    }
    Side side =
        new Side(
            prefix,
            fields.texts(prefix + "-uri").stream()
                .map(uri -> new Endpoint(uri.strip(), shovel))
                .toList(),
            fields.name(prefix + "-queue"),
            fields.table(prefix + "-queue-args"),
            fields.flag(prefix + "-predeclared"),
            fields.name(prefix + "-exchange"),
            fields.name(prefix + "-exchange-key"));
    if (side.queue != null && side.exchange != null) {
      throw new IllegalArgumentException(
          "there cannot be both '%1$s-queue' and '%1$s-exchange'".formatted(prefix));
    } else if ("".equals(side.queue)) {
      throw Fields.mustBe(prefix + "-queue", "a name");
    }
    return side;
  }

  void check(Permission permission, Function<String, Grant> grants) {
    for (Endpoint uri : uris) {
      String vhost = uri.localVhost();
      if (vhost == null || !uri.hasNoLogin()) {
        continue;
      }
      if (exchange != null) {
        grants.apply(vhost).check(permission, Kind.EXCHANGE, exchange);
      } else if (queue != null && permission == Permission.READ) {
        grants.apply(vhost).check(permission, Kind.QUEUE, queue);
      } else if (queue != null) {
        grants.apply(vhost).check(permission, Kind.EXCHANGE, "");
      }
    }
  }

  /** Connects to the first of the URIs that works. */
  Connection connect(Connector here) {
    StringJoiner failures = new StringJoiner("; ");
    for (Endpoint uri : uris) {
      try {
        return uri.connect(here);
      } catch (BrokerException e) {
        failures.add(e.code() == ReplyCode.CONNECTION_FORCED ? e.reason() : e.getMessage());
      }
    }
    throw new IllegalStateException(failures.toString());
  }

  /** Cuts its sockets for good. Any thread may call it. */
  void abort() {
    uris.forEach(Endpoint::abort);
  }

  /** Takes a queue as it is, or declares a missing one. */
  QueueInfo ensure(Session session, String name) {
    try {
      return await(session.inspectQueue(name));
    } catch (BrokerException e) {
      if (predeclared || e.code() != ReplyCode.NOT_FOUND) {
        throw e;
      }
      return await(session.declareQueue(new QueueSpec(name, true, false, false, queueArguments)));
    }
  }

  /** Returns what may be shown of it, by the definition's keys. */
  Map<String, String> describe() {
    Map<String, String> shown = new LinkedHashMap<>();
    shown.put(
        prefix + "-uri", uris.stream().map(Endpoint::toString).collect(Collectors.joining(" ")));
    shown.compute(prefix + "-queue", (name, none) -> queue);
    shown.compute(prefix + "-exchange", (name, none) -> exchange);
    shown.compute(prefix + "-exchange-key", (name, none) -> key);
    return shown;
  }

  /** Fails if the broker has ended a connection. */
  static void checkOpen(Connection connection) {
    if (connection.closed().isDone()) {
      await(connection.closed());
    }
  }

  static <T> T await(CompletableFuture<T> future) {
    try {
      return future.get();
    } catch (ExecutionException e) {
      throw BrokerException.from(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("it was stopped", e);
    }
  }
}
