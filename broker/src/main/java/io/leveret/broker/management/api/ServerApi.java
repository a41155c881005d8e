package io.leveret.broker.management.api;

import static java.lang.System.Logger.Level.WARNING;

import io.leveret.broker.engine.queue.MessageQueue;
import io.leveret.broker.engine.stats.BranchStats;
import io.leveret.broker.engine.topology.VirtualHost;
import io.leveret.broker.management.http.HttpError;
import io.leveret.broker.management.http.Request;
import io.leveret.broker.management.http.Response;
import io.leveret.broker.management.http.Role;
import io.leveret.broker.management.http.Router;
import io.leveret.broker.management.json.JsonObject;
import io.leveret.broker.session.Mdb;
import io.leveret.broker.session.Transaction;
import io.leveret.broker.util.Text;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** What an application server brings: MDBs, and XA branches that wait for their outcome. */
record ServerApi(Context broker) {
  private static final System.Logger LOG = System.getLogger(ServerApi.class.getName());

  void addTo(Router router) {
    router.addListing(
        "/api/mdbs",
        Role.MANAGEMENT,
        request -> {
          Set<String> vhosts =
              broker.vhosts(request).stream().map(VirtualHost::name).collect(Collectors.toSet());
          return Listing.ofJson(
              request,
              broker
                  .nodes()
                  .gather(Nodes.Part.MDBS)
                  .filter(mdb -> vhosts.contains(mdb.text("vhost")))
                  .map(this::withBacklog));
        });
    router.add(
        "POST /api/mdbs/:vhost/:name/pause",
        Role.ADMINISTRATOR,
        request -> setPaused(request, true));
    router.add(
        "POST /api/mdbs/:vhost/:name/resume",
        Role.ADMINISTRATOR,
        request -> setPaused(request, false));
    router.add(
        "GET /api/transactions",
        Role.MONITORING,
        request ->
            Listing.ofJson(
                request,
                broker.engine().preparedBranches().stream()
                    .map(
                        branch ->
                            JsonObject.of("name", branch.id().toString())
                                .put("vhost", branch.vhost())
                                .put("prepared_at", branch.sinceMs())
                                .put("sends", branch.publishes())
                                .put("receives", branch.settlements()))));
    router.add(
        "POST /api/transactions/:name/commit",
        Role.ADMINISTRATOR,
        request -> resolve(request, "committed", Transaction::commit));
    router.add(
        "POST /api/transactions/:name/rollback",
        Role.ADMINISTRATOR,
        request -> resolve(request, "rolled back", Transaction::rollback));
  }

  static JsonObject json(Mdb.Status mdb) {
    return JsonObject.of("name", mdb.name())
        .put("vhost", mdb.vhost())
        .put("queue", mdb.queue())
        .put("state", mdb.paused() ? "paused" : mdb.holdUp() != null ? "held up" : "running")
        .putIfPresent("state_reason", mdb.holdUp())
        .put("busy_sessions", mdb.busySessions())
        .put("max_sessions", mdb.maxSessions());
  }

  private JsonObject withBacklog(JsonObject mdb) {
    VirtualHost vhost = broker.engine().vhosts().get(mdb.text("vhost"));
    MessageQueue queue = vhost == null ? null : vhost.findQueue(mdb.text("queue"));
    return mdb.put("messages_ready", queue == null ? 0 : queue.stats().ready());
  }

  private Response setPaused(Request request, boolean paused) {
    String only = request.query().textOrNull("node");
    Predicate<String> nodes = node -> only == null || only.equals(node);
    if (!broker.nodes().setPaused(nodes, request.path("vhost"), request.path("name"), paused)) {
      throw HttpError.notFound();
    }
    return logged(request, (paused ? "paused" : "resumed") + " the MDB");
  }

  private Response resolve(
      Request request, String outcome, Function<Transaction, CompletableFuture<Void>> how) {
    BranchStats branch =
        broker.engine().preparedBranches().stream()
            .filter(each -> each.id().toString().equals(request.path("name")))
            .findAny()
            .orElseThrow(HttpError::notFound);
    Context.await(how.apply(branch.transaction()));
    return logged(request, outcome + " the XA branch");
  }

  private static Response logged(Request request, String deed) {
    LOG.log(
        WARNING,
        Text.printable(
            "User '%s' has %s %s".formatted(request.user(), deed, request.path("name"))));
    return Response.NO_CONTENT;
  }
}
