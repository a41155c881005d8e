package io.leveret.broker.management;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.leveret.broker.access.Account;
import io.leveret.broker.access.Logins;
import io.leveret.broker.access.Users;
import io.leveret.broker.admin.Administration;
import io.leveret.broker.engine.Engine;
import io.leveret.broker.management.api.Api;
import io.leveret.broker.management.api.Context;
import io.leveret.broker.management.api.Nodes;
import io.leveret.broker.management.definitions.Import;
import io.leveret.broker.management.http.Call;
import io.leveret.broker.management.http.Clerk;
import io.leveret.broker.management.http.Doorman;
import io.leveret.broker.management.http.Head;
import io.leveret.broker.management.http.Passes;
import io.leveret.broker.management.http.Response;
import io.leveret.broker.management.http.Router;
import io.leveret.broker.management.metrics.NodeFacts;
import io.leveret.broker.management.metrics.Sampler;
import io.leveret.broker.management.peers.Visits;
import io.leveret.broker.shovel.Shovels;
import io.leveret.broker.store.Store;
import io.leveret.broker.util.Timers;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The management of one engine: its routes, logins and history. It ends with the engine's timers,
 * and nothing else keeps it, so a node that stops leading holds none of it. Thread-safe.
 */
public final class Desk implements AutoCloseable {
  /** The engine, and what runs beside it. */
  public record Parts(
      Engine engine,
      Store store,
      Timers timers,
      Users users,
      Logins logins,
      Administration administration,
      Shovels shovels) {}

  private final Parts parts;
  private final Sampler sampler;
  private final Doorman doorman;
  private Visits.@Nullable Host host;

  public Desk(Parts parts) {
    this.parts = parts;
    Passes passes = Passes.on(parts.store, parts.users);
    parts.administration.afterEachChange(passes::prune);
    this.doorman = new Doorman(parts.logins, passes);
    this.sampler = new Sampler(parts.engine, parts.timers);
  }

  NodeFacts.Running running() {
    return new NodeFacts.Running(parts.engine, parts.store);
  }

  /**
   * The port comes later than a node's first engine, so the routes are made when first asked for.
   */
  synchronized Visits.Host host(Nodes nodes, Executor workers) {
    if (host == null) {
      // The node's own are among them, so that a wrong method on one gets 405.
      Router router = Management.ownRoutes(nodes);
      doorman.addTo(router);
      Api.addTo(
          router,
          new Context(
              parts.engine,
              parts.store,
              parts.users,
              parts.administration,
              sampler,
              nodes,
              parts.shovels));
      host = new Served(doorman, new Clerk(router, doorman::identify, workers), parts);
    }
    return host;
  }

  private record Served(Doorman doorman, Clerk clerk, Parts parts) implements Visits.Host {
    @Override
    public CompletableFuture<Account> identify(Head head) {
      return doorman.identify(head);
    }

    @Override
    public Call begin(Head head) {
      return clerk.begin(head);
    }

    @Override
    public Call beginImport() {
      return new Importing(parts.administration, clerk.workers());
    }
  }

  private record Importing(Administration administration, Executor workers) implements Call {
    @Override
    public CompletableFuture<Integer> admit() {
      return completedFuture(Import.MAX_BYTES);
    }

    @Override
    public CompletableFuture<Response> run(byte[] body) {
      return completedFuture(body)
          .thenComposeAsync(text -> new Import(text, null).applyTo(administration), workers)
          .thenApply(synced -> Response.NO_CONTENT);
    }

    @Override
    public void abandon() {}
  }

  @Override
  public void close() {
    sampler.close();
  }
}
