package io.leveret.broker.management.api;

import io.leveret.broker.access.Grant;
import io.leveret.broker.access.Users;
import io.leveret.broker.admin.Administration;
import io.leveret.broker.admin.Edit;
import io.leveret.broker.engine.Engine;
import io.leveret.broker.engine.queue.MessageQueue;
import io.leveret.broker.engine.routing.Exchange;
import io.leveret.broker.engine.topology.VirtualHost;
import io.leveret.broker.management.http.HttpError;
import io.leveret.broker.management.http.Request;
import io.leveret.broker.management.http.Role;
import io.leveret.broker.management.metrics.NodeFacts;
import io.leveret.broker.management.metrics.Sampler;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Connection;
import io.leveret.broker.session.ReplyCode;
import io.leveret.broker.session.Session;
import io.leveret.broker.shovel.Shovels;
import io.leveret.broker.store.Store;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.Stream;

/** The broker as the resources see it, and what each caller may see of it. */
public record Context(
    Engine engine,
    Store journal,
    Users users,
    Administration administration,
    Sampler sampler,
    Nodes nodes,
    Shovels shovels) {
  private static final long WAIT_SECONDS = 60;

  /** Waits for a future, and throws its refusal. */
  static <T> T await(CompletableFuture<T> future) {
    try {
      return future.get(WAIT_SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof HttpError refusal ? refusal : BrokerException.from(e);
    } catch (TimeoutException e) {
      throw new HttpError(
          503, "timeout", "The store has not answered in time; the change may still be made");
    } catch (InterruptedException e) {
      throw stopping();
    }
  }

  static HttpError stopping() {
    Thread.currentThread().interrupt();
    return new HttpError(503, "unavailable", "The broker is stopping");
  }

  /** Returns the node that the engine runs on. */
  NodeFacts node() {
    return nodes.self;
  }

  /** Makes edits, and waits until they are durable. */
  void apply(Edit... edits) {
    try {
      await(administration.apply(edits));
    } catch (BrokerException e) {
      // What an edit refers to is part of its input, and not the resource that was asked for.
      throw e.code() == ReplyCode.NOT_FOUND ? new IllegalArgumentException(e.reason(), e) : e;
    }
  }

  /** Returns the path's vhost, if the caller has permissions in it or is a monitor, to look at. */
  VirtualHost vhost(Request request) {
    return vhost(request, Role.MONITORING);
  }

  /**
   * Returns the path's vhost, if the caller has permissions in it or has a role that needs none.
   */
  VirtualHost vhost(Request request, Role overriding) {
    VirtualHost vhost = HttpError.found(engine.vhosts().get(request.path("vhost")));
    if (!sees(request, vhost.name(), overriding)) {
      throw HttpError.notAuthorised("User not authorised to access virtual host");
    }
    return vhost;
  }

  List<VirtualHost> vhosts(Request request) {
    return vhosts(request, Role.MONITORING);
  }

  /** Returns the path's vhost if it names one, and else all that the caller may see, by name. */
  List<VirtualHost> vhosts(Request request, Role overriding) {
    return request.hasPath("vhost")
        ? List.of(vhost(request, overriding))
        : engine.vhosts().values().stream()
            .filter(vhost -> sees(request, vhost.name(), overriding))
            .sorted(Comparator.comparing(VirtualHost::name))
            .toList();
  }

  /** Lists what each of the vhosts that the caller may see holds. */
  Object list(Request request, Function<VirtualHost, Stream<Listing.Item>> items) {
    return Listing.of(request, vhosts(request).stream().flatMap(items));
  }

  private static boolean sees(Request request, String vhost, Role overriding) {
    return request.is(overriding) || request.account().permissions().containsKey(vhost);
  }

  Grant grant(Request request) {
    Grant grant = users.grant(request.account(), vhost(request).name());
    grant.checkVhost();
    return grant;
  }

  /** Enters the path's vhost, with exactly the rights that the caller has over AMQP. */
  Connection connect(Request request) {
    return engine.connectOperator(request.path("vhost"), grant(request));
  }

  /** Does some work on such a connection. */
  <T> T inSession(Request request, Function<Session, T> work) {
    try (Connection connection = connect(request)) {
      return work.apply(connection.openSession());
    }
  }

  /** Makes a change in such a session, and waits until it is durable. */
  void change(Request request, Function<Session, CompletableFuture<?>> change) {
    inSession(
        request,
        session -> {
          await(change.apply(session));
          return true;
        });
  }

  MessageQueue queue(Request request, String part) {
    MessageQueue queue = vhost(request).findQueue(request.path(part));
    return HttpError.found(queue == null || queue.isPrivate() ? null : queue);
  }

  Exchange exchange(Request request, String part) {
    return HttpError.found(vhost(request).findExchange(exchangeName(request, part)));
  }

  static String exchangeName(Request request, String part) {
    return request.path(part).equals("amq.default") ? "" : request.path(part);
  }
}
