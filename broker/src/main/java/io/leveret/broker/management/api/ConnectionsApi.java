package io.leveret.broker.management.api;

import static java.util.Objects.requireNonNullElse;

import io.leveret.broker.cluster.relay.downlink.Host;
import io.leveret.broker.engine.stats.ConnectionView;
import io.leveret.broker.engine.stats.ConsumerStats;
import io.leveret.broker.engine.stats.SessionView;
import io.leveret.broker.engine.stats.Tally;
import io.leveret.broker.engine.topology.VirtualHost;
import io.leveret.broker.management.http.HttpError;
import io.leveret.broker.management.http.Request;
import io.leveret.broker.management.http.Response;
import io.leveret.broker.management.http.Role;
import io.leveret.broker.management.http.Router;
import io.leveret.broker.management.json.JsonObject;
import io.leveret.broker.session.Peer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Connections, channels and consumers. Those who are no monitors see their own connections only.
 */
record ConnectionsApi(Context broker) {
  void addTo(Router router) {
    for (String prefix : List.of("GET /api", "GET /api/vhosts/:vhost")) {
      router.add(
          prefix + "/connections", Role.MANAGEMENT, request -> list(request, visible(request)));
      router.add(
          prefix + "/channels",
          Role.MANAGEMENT,
          request -> Listing.of(request, visible(request).flatMap(this::channels)));
    }
    router.add(
        "GET /api/connections/username/:user",
        Role.MANAGEMENT,
        request -> list(request, ofUser(request)));
    router.add(
        "DELETE /api/connections/username/:user",
        Role.MANAGEMENT,
        request -> close(request, ofUser(request).toList()));
    router.add(
        "GET /api/connections/:name", Role.MANAGEMENT, request -> connection(named(request)));
    router.add(
        "DELETE /api/connections/:name",
        Role.MANAGEMENT,
        request -> close(request, List.of(named(request))));
    router.add(
        "GET /api/connections/:name/channels",
        Role.MANAGEMENT,
        request -> Listing.of(request, channels(named(request))));
    router.add("GET /api/channels/:name", Role.MANAGEMENT, this::namedChannel);
    router.addListing(
        "/api/consumers",
        Role.MANAGEMENT,
        request ->
            Listing.ofJson(
                request,
                broker.vhosts(request).stream().flatMap(vhost -> consumers(vhost, queue -> true))));
  }

  Stream<ConnectionView> visible(Request request) {
    String vhost = request.hasPath("vhost") ? broker.vhost(request).name() : null;
    boolean monitors = request.is(Role.MONITORING);
    return broker.engine().connections().stream()
        .filter(
            connection ->
                (vhost == null || connection.vhostName().equals(vhost))
                    && (monitors || connection.user().equals(request.user())));
  }

  Stream<JsonObject> consumers(VirtualHost vhost, Predicate<String> ofQueue) {
    return broker.engine().connections().stream()
        .filter(connection -> connection.vhostName().equals(vhost.name()))
        .flatMap(
            connection ->
                connection.sessions().stream()
                    .flatMap(session -> consumers(connection, session, ofQueue)));
  }

  private Object list(Request request, Stream<ConnectionView> connections) {
    return Listing.of(
        request,
        connections.map(
            connection ->
                new Listing.Item(
                    connection.vhostName(), connection.name(), () -> connection(connection))));
  }

  private Stream<ConnectionView> ofUser(Request request) {
    return visible(request)
        .filter(
            connection ->
                !connection.user().isEmpty() && connection.user().equals(request.path("user")));
  }

  private ConnectionView named(Request request) {
    return visible(request)
        .filter(connection -> connection.name().equals(request.path("name")))
        .findAny()
        .orElseThrow(HttpError::notFound);
  }

  private JsonObject namedChannel(Request request) {
    return visible(request)
        .flatMap(
            connection ->
                connection.sessions().stream()
                    .filter(session -> name(connection, session).equals(request.path("name")))
                    .map(
                        session ->
                            channel(connection, session)
                                .put(
                                    "consumer_details",
                                    consumers(connection, session, queue -> true))))
        .findAny()
        .orElseThrow(HttpError::notFound);
  }

  private static Response close(Request request, List<ConnectionView> connections) {
    if (connections.stream().anyMatch(connection -> !connection.user().equals(request.user()))) {
      Role.ADMINISTRATOR.check(request.account());
    }
    connections.forEach(
        connection -> connection.kick(request.header("x-reason", "Closed via management plugin")));
    return Response.NO_CONTENT;
  }

  private JsonObject connection(ConnectionView connection) {
    Peer peer = connection.peer();
    List<SessionView> sessions = connection.sessions();
    JsonObject json =
        common(connection, connection.name())
            .put("connected_at", connection.openedAtMs())
            .put("channels", sessions.size())
            .put("message_stats", figures(sessions));
    if (peer == null) {
      return json.put("type", "direct")
          .put("protocol", "Direct 0-9-1")
          .put("client_properties", Map.of());
    }
    return json.put("type", "network")
        .put("protocol", "AMQP 0-9-1")
        .put("ssl", peer.tls())
        .put("auth_mechanism", peer.mechanism())
        .put("host", peer.local().getAddress().getHostAddress())
        .put("port", peer.local().getPort())
        .put("peer_host", peer.remote().getAddress().getHostAddress())
        .put("peer_port", peer.remote().getPort())
        .put("timeout", peer.heartbeatSeconds())
        .put("frame_max", peer.maxFrameBytes())
        .put("channel_max", peer.maxChannels())
        .put("client_properties", peer.properties())
        .putIfPresent("user_provided_name", peer.properties().get("connection_name"));
  }

  private JsonObject common(ConnectionView connection, String name) {
    ConnectionView.State state = connection.state();
    String alarm = "The broker is " + requireNonNullElse(broker.engine().alarm(), "under an alarm");
    return JsonObject.of("name", name)
        .put("vhost", connection.vhostName())
        .put("user", connection.user())
        .put("node", node(connection))
        .put("state", state.name().toLowerCase(Locale.ROOT))
        .putIfPresent(
            "state_reason",
            switch (state) {
              case RUNNING -> null;
              case FLOW -> "Short of credit: it publishes faster than the disk writes";
              case BLOCKING -> alarm + ", so its next publish will wait";
              case BLOCKED -> alarm + ", so its publishes wait";
            });
  }

  private Stream<Listing.Item> channels(ConnectionView connection) {
    return connection.sessions().stream()
        .map(
            session ->
                new Listing.Item(
                    connection.vhostName(),
                    name(connection, session),
                    () -> channel(connection, session)));
  }

  private JsonObject channel(ConnectionView connection, SessionView session) {
    List<ConsumerStats> consumers = session.consumers();
    return common(connection, name(connection, session))
        .put("number", session.number())
        .put("confirm", session.confirms())
        .put("transactional", session.isTransactional())
        .put("consumer_count", consumers.size())
        .put("messages_unacknowledged", session.unacked())
        .put(
            "prefetch_count",
            consumers.stream().mapToInt(consumer -> consumer.spec().prefetch()).max().orElse(0))
        .put("global_prefetch_count", session.sharedPrefetch())
        .put("connection_details", where(connection).put("name", connection.name()))
        .put("message_stats", figures(List.of(session)));
  }

  private JsonObject figures(List<SessionView> sessions) {
    Tally sum = new Tally();
    sessions.forEach(session -> sum.add(session.tally()));
    return Figures.ofSessions(sum, sessions.stream().map(broker.sampler()::growth).toList());
  }

  private Stream<JsonObject> consumers(
      ConnectionView connection, SessionView session, Predicate<String> ofQueue) {
    return session.consumers().stream()
        .filter(consumer -> ofQueue.test(consumer.queue()))
        .map(
            consumer ->
                JsonObject.of("consumer_tag", consumer.tag())
                    .put(
                        "queue",
                        JsonObject.of("name", consumer.queue())
                            .put("vhost", connection.vhostName()))
                    .put(
                        "channel_details",
                        where(connection)
                            .put("name", name(connection, session))
                            .put("number", session.number())
                            .put("connection_name", connection.name())
                            .put("user", connection.user())
                            .put("node", node(connection)))
                    .put("ack_required", !consumer.spec().noAck())
                    .put("exclusive", consumer.spec().exclusive())
                    .put("prefetch_count", consumer.spec().prefetch())
                    .put("arguments", consumer.spec().arguments())
                    .put("active", consumer.active())
                    .put("activity_status", consumer.active() ? "up" : "waiting")
                    .put("messages_unacknowledged", consumer.unacked()));
  }

  private String node(ConnectionView connection) {
    return Host.nodeOf(connection.id()).orElse(broker.node().name());
  }

  private static JsonObject where(ConnectionView connection) {
    Peer peer = connection.peer();
    return peer == null
        ? new JsonObject()
        : JsonObject.of("peer_host", peer.remote().getAddress().getHostAddress())
            .put("peer_port", peer.remote().getPort());
  }

  private static String name(ConnectionView connection, SessionView session) {
    return connection.name() + " (" + session.number() + ")";
  }
}
