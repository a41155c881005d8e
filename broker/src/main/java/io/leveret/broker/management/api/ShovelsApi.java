package io.leveret.broker.management.api;

import io.leveret.broker.admin.Edit;
import io.leveret.broker.engine.topology.VirtualHost;
import io.leveret.broker.management.definitions.Entries;
import io.leveret.broker.management.definitions.Export;
import io.leveret.broker.management.http.HttpError;
import io.leveret.broker.management.http.Request;
import io.leveret.broker.management.http.Response;
import io.leveret.broker.management.http.Role;
import io.leveret.broker.management.http.Router;
import io.leveret.broker.management.json.JsonObject;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.shovel.Shovel;
import io.leveret.broker.shovel.ShovelSpec;
import io.leveret.broker.transfer.Worker;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Shovels' definitions, which are parameters, and their state. */
record ShovelsApi(Context broker) {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyy-MM-dd H:mm:ss").withZone(ZoneOffset.UTC);

  void addTo(Router router) {
    router.add("GET /api/parameters", Role.POLICYMAKER, this::parameters);
    router.addListing("/api/parameters/:component", Role.POLICYMAKER, this::parameters);
    router.add("GET /api/parameters/:component/:vhost/:name", Role.POLICYMAKER, this::parameter);
    router.add("PUT /api/parameters/:component/:vhost/:name", Role.POLICYMAKER, this::put);
    router.add("DELETE /api/parameters/:component/:vhost/:name", Role.POLICYMAKER, this::delete);

    router.addListing(
        "/api/shovels",
        Role.MONITORING,
        request -> Listing.ofJson(request, shovels(request).map(this::json)));
    String one = "/api/shovels/vhost/:vhost/:name";
    router.add("GET " + one, Role.MONITORING, request -> json(shovel(request)));
    // RabbitMQ lets a monitor do this, which would undo the check on the parameter.
    router.add("DELETE " + one, Role.POLICYMAKER, this::delete);
    router.add(
        "DELETE " + one + "/restart",
        Role.MONITORING,
        request -> {
          broker.shovels().restart(shovel(request));
          return Response.NO_CONTENT;
        });
  }

  private Stream<JsonObject> parameters(Request request) {
    return broker.vhosts(request, Role.ADMINISTRATOR).stream()
        .flatMap(Export::parameters)
        .filter(json -> matches(request, "component", json.text("component")))
        .map(json -> forReader(request, json));
  }

  /** Another's shovel may hold a login that can do more than the reader's own. */
  private static JsonObject forReader(Request request, JsonObject parameter) {
    return parameter.text("component").equals("shovel")
            && parameter.get("value") instanceof FieldTable definition
            && !request.is(Role.ADMINISTRATOR)
            && !request.user().equals(parameter.get(ShovelSpec.RUN_AS))
        ? parameter.put("value", ShovelSpec.withoutLogins(definition))
        : parameter;
  }

  private JsonObject parameter(Request request) {
    return parameters(request)
        .filter(json -> matches(request, "name", json.text("name")))
        .findAny()
        .orElseThrow(HttpError::notFound);
  }

  private Response put(Request request) {
    VirtualHost vhost = vhostOfShovel(request);
    String name = request.path("name");
    JsonObject parameter = request.json();
    boolean trusted = request.is(Role.ADMINISTRATOR);
    parameter.putIfPresent(ShovelSpec.RUN_AS, trusted ? null : request.user());
    FieldTable definition = Entries.shovel(parameter, parameter.object("value"));
    ShovelSpec spec = new ShovelSpec(vhost.name(), name, definition);
    for (String entered : spec.localVhosts()) {
      if (!request.account().permissions().containsKey(entered)) {
        throw new IllegalArgumentException(
            "user '%s' may not connect to vhost '%s'".formatted(request.user(), entered));
      }
    }
    if (!trusted) {
      spec.check(entered -> broker.users().grant(request.account(), entered));
    }
    boolean existed = vhost.rules().shovels().containsKey(name);
    broker.apply(new Edit.PutShovel(vhost.name(), name, definition));
    return Response.put(existed);
  }

  private Response delete(Request request) {
    VirtualHost vhost = vhostOfShovel(request);
    HttpError.found(vhost.rules().shovels().get(request.path("name")));
    broker.apply(new Edit.DeleteShovel(vhost.name(), request.path("name")));
    return Response.NO_CONTENT;
  }

  private VirtualHost vhostOfShovel(Request request) {
    if (!matches(request, "component", "shovel")) {
      throw new IllegalArgumentException("Of the parameters, only shovels are changed here");
    }
    return broker.vhost(request, Role.ADMINISTRATOR);
  }

  private Stream<Shovel> shovels(Request request) {
    Set<String> vhosts =
        broker.vhosts(request, Role.ADMINISTRATOR).stream()
            .map(VirtualHost::name)
            .collect(Collectors.toSet());
    return broker.shovels().all().stream().filter(each -> vhosts.contains(each.spec().vhost()));
  }

  private Shovel shovel(Request request) {
    return shovels(request)
        .filter(each -> matches(request, "name", each.spec().name()))
        .findAny()
        .orElseThrow(HttpError::notFound);
  }

  private static boolean matches(Request request, String part, String value) {
    return !request.hasPath(part) || request.path(part).equals(value);
  }

  private JsonObject json(Shovel shovel) {
    Worker.Status status = shovel.worker().status();
    JsonObject json =
        JsonObject.of("name", shovel.spec().name())
            .put("vhost", shovel.spec().vhost())
            .put("node", broker.node().name())
            .put("type", "dynamic")
            .put("timestamp", TIME.format(status.since()))
            .put(
                "state",
                switch (status.state()) {
                  case STARTING -> "starting";
                  case RUNNING, BLOCKED -> "running";
                  case RETRYING, ENDED -> "terminated";
                })
            .put("blocked_status", status.state() == Worker.State.BLOCKED ? "blocked" : "running")
            .putIfPresent("reason", status.reason())
            .put("forwarded", shovel.worker().forwarded())
            .put("src_protocol", "amqp091")
            .put("dest_protocol", "amqp091");
    shovel.spec().describe().forEach((key, value) -> json.put(key.replace('-', '_'), value));
    return json;
  }
}
