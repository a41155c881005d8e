package io.leveret.broker.management.api;

import io.leveret.broker.engine.Engine;
import io.leveret.broker.engine.stats.ConnectionView;
import io.leveret.broker.engine.stats.Count;
import io.leveret.broker.engine.stats.Tally;
import io.leveret.broker.engine.topology.VirtualHost;
import io.leveret.broker.management.http.HttpError;
import io.leveret.broker.management.http.Request;
import io.leveret.broker.management.http.Response;
import io.leveret.broker.management.http.Role;
import io.leveret.broker.management.http.Router;
import io.leveret.broker.management.json.JsonObject;
import io.leveret.broker.management.metrics.NodeFacts;
import io.leveret.broker.management.metrics.Prometheus;
import io.leveret.broker.management.metrics.Sampler;
import io.leveret.broker.management.metrics.Totals;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The overview, the node, its history and its metrics. */
record NodeApi(Context broker) {
  private static final List<String> EXCHANGE_TYPES =
      List.of(
          "direct",
          "fanout",
          "headers",
          "topic",
          "x-consistent-hash",
          "x-delayed-message",
          "x-message-deduplication");

  void addTo(Router router) {
    router.addListing("/api/overview", Role.MANAGEMENT, this::overview);
    router.addListing("/api/history", Role.MANAGEMENT, this::history);
    router.add(
        "GET /api/cluster-name",
        Role.MANAGEMENT,
        request -> JsonObject.of("name", NodeFacts.CLUSTER));
    router.add(
        "GET /api/nodes", Role.MONITORING, request -> Listing.ofJson(request, Stream.of(node())));
    router.add(
        "GET /api/nodes/:name",
        Role.MONITORING,
        request -> HttpError.found(request.path("name").equals(NodeFacts.NAME) ? node() : null));
    for (String none : List.of("extensions", "feature-flags", "deprecated-features/used")) {
      router.add("GET /api/" + none, Role.MANAGEMENT, request -> List.of());
    }
    router.add("GET /metrics", Role.MONITORING, request -> metrics(false));
    router.add("GET /metrics/per-object", Role.MONITORING, request -> metrics(true));
  }

  private JsonObject overview(Request request) {
    List<VirtualHost> vhosts = broker.vhosts(request);
    Totals totals =
        vhosts.stream()
            .map(vhost -> Totals.of(broker.engine(), vhost))
            .reduce(Totals.NONE, Totals::plus);
    List<Sampler.Growth> growths = vhosts.stream().map(broker.sampler()::growth).toList();
    List<ConnectionView> connections = new ConnectionsApi(broker).visible(request).toList();
    JsonObject overview =
        JsonObject.of("product_name", "Leveret")
            .put("product_version", NodeFacts.RABBITMQ_VERSION)
            .put("management_version", NodeFacts.RABBITMQ_VERSION)
            .put("rabbitmq_version", NodeFacts.RABBITMQ_VERSION)
            .put("erlang_version", "")
            .put("erlang_full_version", "Java " + Runtime.version())
            .put("cluster_name", NodeFacts.CLUSTER)
            .put("node", NodeFacts.NAME)
            .put("rates_mode", "basic")
            .put("disable_stats", false)
            .put(
                "default_queue_type",
                broker.engine().plan(Engine.DEFAULT_VHOST).vhost().defaultQueueType())
            .put("exchange_types", exchangeTypes())
            .put("statistics_db_event_queue", 0)
            .put("message_stats", Figures.ofSessions(totals.traffic(), growths))
            .put(
                "queue_totals",
                Figures.depth(new JsonObject(), totals.ready(), totals.unacked(), growths)
                    .put("messages_delayed", totals.delayed()))
            .put(
                "object_totals",
                JsonObject.of("connections", connections.size())
                    .put(
                        "channels",
                        connections.stream()
                            .mapToLong(connection -> connection.sessions().size())
                            .sum())
                    .put("consumers", totals.consumers())
                    .put("queues", totals.queues())
                    .put(
                        "exchanges",
                        vhosts.stream().mapToLong(vhost -> vhost.exchanges().count()).sum()))
            .put("store_stopped", broker.journal().isStopped())
            .put(
                "alarm",
                broker.journal().isStopped()
                    ? "without its store, which has stopped"
                    : broker.engine().alarm());
    return !request.is(Role.MONITORING)
        ? overview
        : overview
            .put("contexts", List.of())
            .put(
                "listeners",
                new TreeMap<>(broker.node().listeners())
                    .entrySet().stream()
                        .map(
                            at ->
                                JsonObject.of("node", NodeFacts.NAME)
                                    .put("protocol", at.getKey())
                                    .put("ip_address", at.getValue().getAddress().getHostAddress())
                                    .put("port", at.getValue().getPort())
                                    .put(
                                        "tls",
                                        at.getKey().endsWith("ssl")
                                            || at.getKey().equals("https"))));
  }

  private Object history(Request request) {
    return broker.sampler().history(broker.vhosts(request)).stream()
        .map(
            sample -> {
              Tally traffic = sample.totals().traffic();
              return JsonObject.of("timestamp", sample.timeMs())
                  .put("messages_ready", sample.totals().ready())
                  .put("messages_unacknowledged", sample.totals().unacked())
                  .put("publish", traffic.get(Count.PUBLISH))
                  .put("deliver_get", traffic.get(Count.DELIVERIES))
                  .put("ack", traffic.get(Count.ACK))
                  .put("redeliver", traffic.get(Count.REDELIVER));
            });
  }

  private JsonObject node() {
    Engine engine = broker.engine();
    return JsonObject.of("name", NodeFacts.NAME)
        .put("type", "disc")
        .put("running", true)
        .put("being_drained", false)
        .put("partitions", List.of())
        .put("os_pid", Long.toString(ProcessHandle.current().pid()))
        .put("uptime", broker.node().uptimeMs())
        .put("processors", Runtime.getRuntime().availableProcessors())
        .put("rates_mode", "basic")
        .put("mem_used", engine.memoryUsed())
        .put("mem_limit", engine.memoryLimit())
        .put("mem_alarm", NodeFacts.hasAlarm(engine, "memory"))
        .put("disk_free", NodeFacts.freeDiskBytes(broker.journal()))
        .put("disk_free_limit", broker.node().diskLimitBytes())
        .put("disk_free_alarm", NodeFacts.hasAlarm(engine, "disk"))
        .put("exchange_types", exchangeTypes())
        .put("applications", List.of())
        .put("contexts", List.of())
        .put("enabled_plugins", List.of());
  }

  private static Stream<JsonObject> exchangeTypes() {
    return EXCHANGE_TYPES.stream()
        .map(
            type ->
                JsonObject.of("name", type)
                    .put("description", type + " exchange")
                    .put("enabled", true));
  }

  private Response metrics(boolean perObject) {
    return Response.of(
        200,
        Prometheus.CONTENT_TYPE,
        Prometheus.scrape(
            broker.engine(), broker.journal(), broker.node(), broker.mdbs(), perObject));
  }
}
