package io.leveret.broker.management.api;

import io.leveret.broker.cluster.MemberView;
import io.leveret.broker.management.http.Response;
import io.leveret.broker.management.http.Role;
import io.leveret.broker.management.http.Router;
import io.leveret.broker.management.json.JsonObject;
import io.leveret.broker.management.metrics.NodeFacts;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The probes, and RabbitMQ's health checks. */
record HealthApi(NodeFacts node) {
  private static final String CHECKS = "GET /api/health/checks/";

  void addTo(Router router) {
    // An alarm fails neither probe: only consumers can end it, and they must still get in.
    router.add("GET /health/live", Role.ANYONE, request -> verdict(node.storeFault()));
    router.add("GET /health/ready", Role.ANYONE, request -> verdict(node.unready()));
    router.add(CHECKS + "local-alarms", Role.MANAGEMENT, request -> verdict(node.ownAlarm()));
    for (String check :
        List.of(
            "virtual-hosts",
            "is-in-service",
            "ready-to-serve-clients",
            "metadata-store/initialized")) {
      router.add(CHECKS + check, Role.MANAGEMENT, request -> verdict(node.unready()));
    }
    router.add(CHECKS + "node-is-quorum-critical", Role.MANAGEMENT, request -> quorum());
    router.add(
        CHECKS + "port-listener/:port",
        Role.MANAGEMENT,
        request ->
            listener(
                "port",
                Integer.valueOf(request.path("port")),
                node.listeners.values().stream().map(InetSocketAddress::getPort).toList()));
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
                List.copyOf(node.listeners.keySet())));
  }

  static void addEngineChecks(Router router, Context broker) {
    router.add(CHECKS + "alarms", Role.MANAGEMENT, request -> verdict(broker.engine().alarm()));
    router.add(
        "GET /api/aliveness-test/:vhost",
        Role.MANAGEMENT,
        request -> {
          broker.grant(request);
          return verdict(broker.node().unready());
        });
  }

  /** Fails if stopping this node would leave no majority. */
  private Object quorum() {
    List<MemberView> members = node.members();
    if (members.size() <= 1) {
      return JsonObject.of("status", "ok").put("reason", "single node cluster");
    }
    List<MemberView> voters = members.stream().filter(MemberView::votes).toList();
    List<MemberView> others =
        voters.stream().filter(voter -> !voter.name().equals(node.name())).toList();
    long left = others.stream().filter(MemberView::takesPart).count();
    return verdict(
        others.size() == voters.size() || left > voters.size() / 2
            ? null
            : "without this node, only %d of %d nodes would be running, which is no majority"
                .formatted(left, voters.size()));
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
