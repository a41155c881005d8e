package io.leveret.broker.management.api;

import io.leveret.broker.admin.Edit;
import io.leveret.broker.cluster.MemberView;
import io.leveret.broker.engine.topology.VirtualHost;
import io.leveret.broker.management.definitions.Entries;
import io.leveret.broker.management.definitions.Export;
import io.leveret.broker.management.definitions.Import;
import io.leveret.broker.management.http.Request;
import io.leveret.broker.management.http.Response;
import io.leveret.broker.management.http.Role;
import io.leveret.broker.management.http.Router;
import io.leveret.broker.management.json.JsonObject;
import io.leveret.broker.management.metrics.Sampler;
import io.leveret.broker.management.metrics.Totals;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Vhosts, with their limits, and definitions. */
record VhostsApi(Context broker) {
  void addTo(Router router) {
    router.add(
        "GET /api/vhosts",
        Role.MANAGEMENT,
        request ->
            Listing.of(
                request,
                broker.vhosts(request).stream()
                    .map(vhost -> new Listing.Item("", vhost.name(), () -> json(vhost)))));
    router.add(
        "GET /api/vhosts/:vhost", Role.ADMINISTRATOR, request -> json(broker.vhost(request)));
    router.add("PUT /api/vhosts/:vhost", Role.ADMINISTRATOR, this::put);
    router.add(
        "DELETE /api/vhosts/:vhost",
        Role.ADMINISTRATOR,
        request -> {
          Context.await(broker.administration().deleteVhost(broker.vhost(request).name()));
          return Response.NO_CONTENT;
        });
    router.addListing(
        "/api/vhost-limits",
        Role.MANAGEMENT,
        request ->
            broker.vhosts(request).stream()
                .filter(vhost -> !vhost.rules().limits().isEmpty())
                .map(
                    vhost ->
                        JsonObject.of("vhost", vhost.name()).put("value", vhost.rules().limits())));
    router.add(
        "PUT /api/vhost-limits/:vhost/:name",
        Role.ADMINISTRATOR,
        request -> limit(request, request.json().number("value")));
    router.add(
        "DELETE /api/vhost-limits/:vhost/:name", Role.ADMINISTRATOR, request -> limit(request, -1));
    router.add("GET /api/global-parameters", Role.POLICYMAKER, request -> List.of());
    router.add(
        "GET /api/definitions",
        Role.ADMINISTRATOR,
        request -> Export.of(broker.vhosts(request), broker.administration().accounts().values()));
    router.add(
        "GET /api/definitions/:vhost",
        Role.ADMINISTRATOR,
        request -> Export.of(broker.vhost(request)));
    router.add(
        "POST /api/definitions",
        Role.ADMINISTRATOR,
        Import.MAX_BYTES,
        request -> load(request, null));
    router.add(
        "POST /api/definitions/:vhost",
        Role.ADMINISTRATOR,
        Import.MAX_BYTES,
        request -> load(request, broker.vhost(request).name()));
  }

  /** As in RabbitMQ, whoever creates a vhost gets every permission in it. */
  private Response put(Request request) {
    String name = request.path("vhost");
    boolean existed = broker.engine().vhosts().containsKey(name);
    List<Edit> edits = new ArrayList<>(Entries.vhost(name, request.json()));
    if (!existed) {
      edits.add(new Edit.PutPermissions(request.user(), name, ".*", ".*", ".*"));
    }
    broker.apply(edits.toArray(Edit[]::new));
    return Response.put(existed);
  }

  private Response limit(Request request, long value) {
    broker.apply(new Edit.PutLimit(broker.vhost(request).name(), request.path("name"), value));
    return Response.NO_CONTENT;
  }

  private Object load(Request request, @Nullable String vhost) {
    Import definitions = new Import(request.body(), vhost);
    Context.await(definitions.applyTo(broker.administration()));
    return definitions.unsupported().isEmpty()
        ? Response.NO_CONTENT
        : JsonObject.of("not_supported", definitions.unsupported());
  }

  private JsonObject states() {
    JsonObject states = JsonObject.of(broker.node().name(), "running");
    broker.node().members().stream()
        .filter(MemberView::isMember)
        .forEach(member -> states.put(member.name(), member.running() ? "running" : "nodedown"));
    return states;
  }

  private JsonObject json(VirtualHost vhost) {
    Totals totals = Totals.of(broker.engine(), vhost);
    List<Sampler.Growth> growth = List.of(broker.sampler().growth(vhost));
    return Figures.depth(Export.vhost(vhost), totals.ready(), totals.unacked(), growth)
        .put("tracing", false)
        .put("protected_from_deletion", false)
        .put("cluster_state", states())
        .put("message_stats", Figures.ofSessions(totals.traffic(), growth));
  }
}
