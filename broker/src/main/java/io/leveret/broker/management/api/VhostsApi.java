package io.leveret.broker.management.api;

import io.leveret.broker.admin.Edit;
import io.leveret.broker.cluster.MemberView;
import io.leveret.broker.engine.policy.Policy;
import io.leveret.broker.engine.topology.VirtualHost;
import io.leveret.broker.management.definitions.Entries;
import io.leveret.broker.management.definitions.Export;
import io.leveret.broker.management.definitions.Import;
import io.leveret.broker.management.http.HttpError;
import io.leveret.broker.management.http.Request;
import io.leveret.broker.management.http.Response;
import io.leveret.broker.management.http.Role;
import io.leveret.broker.management.http.Router;
import io.leveret.broker.management.json.JsonObject;
import io.leveret.broker.management.metrics.Sampler;
import io.leveret.broker.management.metrics.Totals;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Vhosts, with their limits and policies, and definitions. */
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
    addPolicies(router, "/api/policies", false);
    addPolicies(router, "/api/operator-policies", true);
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

  private void addPolicies(Router router, String path, boolean operator) {
    Role changes = operator ? Role.ADMINISTRATOR : Role.POLICYMAKER;
    router.addListing(
        path,
        Role.MANAGEMENT,
        request ->
            Listing.ofJson(
                request,
                broker.vhosts(request).stream()
                    .flatMap(vhost -> Export.policies(vhost, operator))));
    router.add(
        "GET " + path + "/:vhost/:name",
        Role.POLICYMAKER,
        request -> policy(request, operator).orElseThrow(HttpError::notFound));
    router.add(
        "PUT " + path + "/:vhost/:name",
        changes,
        request -> {
          boolean existed = policy(request, operator).isPresent();
          Policy policy = Entries.policy(request.path("name"), operator, request.json());
          if (policy.definition().isEmpty()) {
            throw new IllegalArgumentException("'definition' sets nothing");
          }
          broker.apply(
              new Edit.Named(
                  "policy '" + policy.name() + "'",
                  new Edit.PutPolicy(request.path("vhost"), policy)));
          return Response.put(existed);
        });
    router.add(
        "DELETE " + path + "/:vhost/:name",
        changes,
        request -> {
          broker.apply(
              new Edit.DeletePolicy(
                  request.path("vhost"),
                  policy(request, operator).orElseThrow(HttpError::notFound).text("name"),
                  operator));
          return Response.NO_CONTENT;
        });
  }

  private Optional<JsonObject> policy(Request request, boolean operator) {
    return Export.policies(broker.vhost(request, Role.ADMINISTRATOR), operator)
        .filter(policy -> policy.text("name").equals(request.path("name")))
        .findAny();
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
