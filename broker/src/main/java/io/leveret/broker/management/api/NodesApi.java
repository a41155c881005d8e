package io.leveret.broker.management.api;

import static java.lang.System.Logger.Level.WARNING;

import io.leveret.broker.cluster.Cluster;
import io.leveret.broker.cluster.MemberView;
import io.leveret.broker.management.http.HttpError;
import io.leveret.broker.management.http.Response;
import io.leveret.broker.management.http.Role;
import io.leveret.broker.management.http.Router;
import io.leveret.broker.management.json.JsonObject;
import io.leveret.broker.management.metrics.NodeFacts;
import io.leveret.broker.management.metrics.Prometheus;
import io.leveret.broker.util.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The nodes as this one sees them, and its metrics. None of it needs a leader. */
record NodesApi(Nodes nodes) {
  private static final System.Logger LOG = System.getLogger(NodesApi.class.getName());

  void addTo(Router router) {
    router.add("GET /api/nodes", Role.MONITORING, request -> Listing.ofJson(request, all()));
    router.add(
        "GET /api/nodes/:name",
        Role.MONITORING,
        request ->
            all()
                .filter(node -> node.text("name").equals(request.path("name")))
                .findAny()
                .orElseThrow(HttpError::notFound));
    router.add("GET /metrics", Role.MONITORING, request -> metrics(false));
    router.add("GET /metrics/per-object", Role.MONITORING, request -> metrics(true));
  }

  /** Adds the one route that is the leader's. */
  static void addRemoval(Router router, Cluster cluster) {
    router.add(
        "DELETE /api/nodes/:name",
        Role.ADMINISTRATOR,
        request -> {
          String name = request.path("name");
          if (name.equals(cluster.name())) {
            throw new IllegalArgumentException(
                "node '%s' leads the cluster. Stop it first, and remove it through another"
                    .formatted(name));
          }
          Context.await(cluster.remove(name));
          LOG.log(
              WARNING,
              Text.printable("User '%s' has removed node '%s'".formatted(request.user(), name)));
          return Response.NO_CONTENT;
        });
  }

  private Stream<JsonObject> all() {
    if (nodes.self.cluster == null) {
      return nodes.gather(Nodes.Part.FIGURES);
    }
    Map<String, JsonObject> figures = new HashMap<>();
    nodes.gather(Nodes.Part.FIGURES).forEach(node -> figures.put(node.text("name"), node));
    return nodes.self.members().stream()
        .map(
            member ->
                figures
                    .getOrDefault(member.name(), basics(member.name()))
                    .put("running", member.running())
                    .put("cluster_address", member.address())
                    .put("role", role(member))
                    .put("lag", member.lag())
                    .putIfPresent("trouble", member.trouble().isEmpty() ? null : member.trouble()));
  }

  private static String role(MemberView member) {
    if (!member.isMember()) {
      return "outside";
    }
    return member.leads() ? "leader" : member.votes() ? "follower" : "joining";
  }

  private static JsonObject basics(String name) {
    return JsonObject.of("name", name).put("type", "disc");
  }

  static JsonObject figures(NodeFacts node) {
    return basics(node.name())
        .put("running", true)
        .put("being_drained", false)
        .put("partitions", List.of())
        .put("os_pid", Long.toString(ProcessHandle.current().pid()))
        .put("uptime", node.uptimeMs())
        .put("processors", Runtime.getRuntime().availableProcessors())
        .put("rates_mode", "basic")
        .put("mem_used", node.memoryUsed())
        .put("mem_limit", node.limits.memoryBytes())
        .put("mem_alarm", node.hasMemoryAlarm())
        .put("disk_free", node.freeDiskBytes())
        .put("disk_free_limit", node.limits.diskReserveBytes())
        .put("disk_free_alarm", node.hasDiskAlarm())
        .put("exchange_types", OverviewApi.exchangeTypes())
        .put("applications", List.of())
        .put("contexts", List.of())
        .put("enabled_plugins", List.of());
  }

  private Response metrics(boolean perObject) {
    return Response.of(200, Prometheus.CONTENT_TYPE, Prometheus.scrape(nodes.self, perObject));
  }
}
