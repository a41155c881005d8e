package io.leveret.broker.management.api;

import io.leveret.broker.cluster.MemberView;
import io.leveret.broker.engine.policy.AppliedPolicy;
import io.leveret.broker.engine.policy.Policy;
import io.leveret.broker.engine.queue.MessageQueue;
import io.leveret.broker.engine.routing.Exchange;
import io.leveret.broker.engine.stats.QueueStats;
import io.leveret.broker.engine.topology.VirtualHost;
import io.leveret.broker.management.definitions.Entries;
import io.leveret.broker.management.definitions.Export;
import io.leveret.broker.management.http.Request;
import io.leveret.broker.management.http.Response;
import io.leveret.broker.management.http.Role;
import io.leveret.broker.management.http.Router;
import io.leveret.broker.management.json.JsonObject;
import io.leveret.broker.management.metrics.Sampler;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Queues and exchanges. */
record TopologyApi(Context broker) {
  private static final String QUEUE = " /api/queues/:vhost/:name";
  private static final String EXCHANGE = " /api/exchanges/:vhost/:name";

  void addTo(Router router) {
    router.add("GET /api/queues/detailed", Role.MANAGEMENT, this::queues);
    router.addListing("/api/queues", Role.MANAGEMENT, this::queues);
    router.add(
        "GET" + QUEUE,
        Role.MANAGEMENT,
        request ->
            queue(broker.vhost(request), broker.queue(request, "name"), placement())
                .put(
                    "consumer_details",
                    new ConnectionsApi(broker)
                        .consumers(broker.vhost(request), request.path("name")::equals)));
    router.add("PUT" + QUEUE, Role.MANAGEMENT, this::putQueue);
    router.add(
        "DELETE" + QUEUE,
        Role.MANAGEMENT,
        request -> {
          String name = broker.queue(request, "name").spec().name();
          broker.change(
              request,
              session ->
                  session.deleteQueue(
                      name,
                      request.query().flag("if-unused", false),
                      request.query().flag("if-empty", false)));
          return Response.NO_CONTENT;
        });
    router.add(
        "DELETE" + QUEUE + "/contents",
        Role.MANAGEMENT,
        request -> {
          broker.change(request, session -> session.purgeQueue(request.path("name")));
          return Response.NO_CONTENT;
        });
    router.addListing(
        "/api/exchanges", Role.MANAGEMENT, request -> broker.list(request, this::exchanges));
    router.add(
        "GET" + EXCHANGE,
        Role.MANAGEMENT,
        request -> exchange(broker.vhost(request), broker.exchange(request, "name")));
    router.add("PUT" + EXCHANGE, Role.MANAGEMENT, this::putExchange);
    router.add(
        "DELETE" + EXCHANGE,
        Role.MANAGEMENT,
        request -> {
          String name = broker.exchange(request, "name").spec().name();
          broker.change(
              request,
              session -> session.deleteExchange(name, request.query().flag("if-unused", false)));
          return Response.NO_CONTENT;
        });
  }

  private Object queues(Request request) {
    JsonObject placement = placement();
    return broker.list(request, vhost -> queues(vhost, placement));
  }

  private Stream<Listing.Item> queues(VirtualHost vhost, JsonObject placement) {
    return vhost
        .queues()
        .map(
            queue ->
                new Listing.Item(
                    vhost.name(), queue.spec().name(), () -> queue(vhost, queue, placement)));
  }

  private Stream<Listing.Item> exchanges(VirtualHost vhost) {
    return vhost
        .exchanges()
        .map(
            each ->
                new Listing.Item(vhost.name(), each.spec().name(), () -> exchange(vhost, each)));
  }

  private Response putQueue(Request request) {
    if (request.path("name").isEmpty()) {
      throw new IllegalArgumentException("a queue needs a name");
    }
    boolean existed = broker.vhost(request).findQueue(request.path("name")) != null;
    broker.change(
        request,
        session -> session.declareQueue(Entries.queue(request.path("name"), request.json())));
    return Response.put(existed);
  }

  private Response putExchange(Request request) {
    String name = Context.exchangeName(request, "name");
    boolean existed = broker.vhost(request).findExchange(name) != null;
    broker.change(
        request, session -> session.declareExchange(Entries.exchange(name, request.json())));
    return Response.put(existed);
  }

  /** Every queue of a cluster has the same leader and members. */
  private JsonObject placement() {
    JsonObject json = JsonObject.of("node", broker.node().name());
    List<MemberView> members =
        broker.node().members().stream().filter(MemberView::isMember).toList();
    return members.isEmpty()
        ? json
        : json.put("leader", broker.node().name())
            .put("members", members.stream().map(MemberView::name).toList())
            .put(
                "online",
                members.stream().filter(MemberView::takesPart).map(MemberView::name).toList());
  }

  private JsonObject queue(VirtualHost vhost, MessageQueue queue, JsonObject placement) {
    QueueStats stats = queue.stats();
    Sampler.Growth growth = broker.sampler().growth(queue);
    AppliedPolicy applied = queue.policy();
    JsonObject json =
        Export.queue(vhost, queue)
            .put("type", queue.config().type().toString())
            .put("exclusive", queue.spec().exclusive())
            .put("state", "running")
            .put("internal", false)
            .put("consumers", stats.consumers())
            .putIfPresent("policy", name(applied.policy()))
            .putIfPresent("operator_policy", name(applied.operatorPolicy()))
            .put("effective_policy_definition", applied.definition())
            .put("message_bytes_ready", stats.readyBytes())
            .put("messages_delayed", stats.delayed())
            .putIfPresent("message_stats", Figures.ofQueue(stats.tally(), growth));
    json.fields().putAll(placement.fields());
    return Figures.depth(json, stats.ready(), stats.unacked(), List.of(growth));
  }

  private JsonObject exchange(VirtualHost vhost, Exchange exchange) {
    MessageQueue waitingRoom = exchange.waitingRoom();
    return Export.exchange(vhost, exchange)
        .putIfPresent("policy", name(exchange.policy().policy()))
        .putIfPresent(
            "messages_delayed", waitingRoom == null ? null : waitingRoom.stats().delayed())
        .putIfPresent(
            "message_stats",
            Figures.ofExchange(exchange.tally(), broker.sampler().growth(exchange)));
  }

  private static @Nullable String name(@Nullable Policy policy) {
    return policy == null ? null : policy.name();
  }
}
