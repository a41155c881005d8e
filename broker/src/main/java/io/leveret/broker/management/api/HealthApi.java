package io.leveret.broker.management.api;

import io.leveret.broker.management.http.Response;
import io.leveret.broker.management.http.Role;
import io.leveret.broker.management.http.Router;
import io.leveret.broker.management.json.JsonObject;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The probes, and RabbitMQ's health checks. */
record HealthApi(Context broker) {
  private static final String CHECKS = "GET /api/health/checks/";

  void addTo(Router router) {
    // An alarm fails neither probe: only consumers can end it, and they must still get in.
    router.add("GET /health/live", Role.ANYONE, request -> verdict(storeFault()));
    router.add("GET /health/ready", Role.ANYONE, request -> verdict(unready()));
    for (String check : List.of("alarms", "local-alarms")) {
      router.add(CHECKS + check, Role.MANAGEMENT, request -> verdict(broker.engine().alarm()));
    }
    for (String check :
        List.of(
            "virtual-hosts",
            "is-in-service",
            "ready-to-serve-clients",
            "metadata-store/initialized")) {
      router.add(CHECKS + check, Role.MANAGEMENT, request -> verdict(unready()));
    }
    router.add(
        CHECKS + "node-is-quorum-critical",
        Role.MANAGEMENT,
        request -> JsonObject.of("status", "ok").put("reason", "single node cluster"));
    router.add(
        CHECKS + "port-listener/:port",
        Role.MANAGEMENT,
        request ->
            listener(
                "port",
                Integer.valueOf(request.path("port")),
                broker.node().listeners().values().stream()
                    .map(InetSocketAddress::getPort)
                    .toList()));
    router.add(
        CHECKS + "protocol-listener/:protocol",
        Role.MANAGEMENT,
        request ->
            listener(
                "protocol",
                request
                    .path("protocol")
                    .toLowerCase(Locale.ROOT)
                    .replaceFirst("^amqp-?0-?9-?1$", "amqp")
                    .replaceFirst("^amqps$", "amqp/ssl"),
                List.copyOf(broker.node().listeners().keySet())));
    router.add(
        "GET /api/aliveness-test/:vhost",
        Role.MANAGEMENT,
        request -> {
          broker.grant(request);
          return verdict(unready());
        });
  }

  private @Nullable String storeFault() {
    return broker.journal().isStopped() ? "the store has stopped" : null;
  }

  private @Nullable String unready() {
    return broker.node().listeners().containsKey("amqp") ? storeFault() : "AMQP is not listening";
  }

  private static Response listener(String kind, Object wanted, List<?> open) {
    return open.contains(wanted)
        ? Response.json(200, JsonObject.of("status", "ok").put(kind, wanted).put(kind + "s", open))
        : Response.json(
            503, failure("No active listener").put("missing", wanted).put(kind + "s", open));
  }

  private static Response verdict(@Nullable String fault) {
    return fault == null
        ? Response.json(200, JsonObject.of("status", "ok"))
        : Response.json(503, failure(fault));
  }

  private static JsonObject failure(String reason) {
    return JsonObject.of("status", "failed").put("reason", reason);
  }
}
