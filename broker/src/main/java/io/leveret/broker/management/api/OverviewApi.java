package io.leveret.broker.management.api;

import io.leveret.broker.engine.Engine;
import io.leveret.broker.engine.stats.ConnectionView;
import io.leveret.broker.engine.stats.Count;
import io.leveret.broker.engine.stats.Tally;
import io.leveret.broker.engine.topology.VirtualHost;
import io.leveret.broker.management.http.Request;
import io.leveret.broker.management.http.Role;
import io.leveret.broker.management.http.Router;
import io.leveret.broker.management.json.JsonObject;
import io.leveret.broker.management.metrics.NodeFacts;
import io.leveret.broker.management.metrics.Sampler;
import io.leveret.broker.management.metrics.Totals;
import java.util.List;
import java.util.stream.Stream;

/** The overview, and its history. */
record OverviewApi(Context broker) {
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
    for (String none : List.of("extensions", "feature-flags", "deprecated-features/used")) {
      router.add("GET /api/" + none, Role.MANAGEMENT, request -> List.of());
    }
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
            .put("node", request.node())
            .putIfPresent("leader", broker.node().cluster == null ? null : broker.node().name())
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
            .put("listeners", broker.nodes().gather(Nodes.Part.LISTENERS));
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

  static Stream<JsonObject> exchangeTypes() {
    return EXCHANGE_TYPES.stream()
        .map(
            type ->
                JsonObject.of("name", type)
                    .put("description", type + " exchange")
                    .put("enabled", true));
  }
}
