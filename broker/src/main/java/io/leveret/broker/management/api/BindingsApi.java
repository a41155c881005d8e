package io.leveret.broker.management.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.broker.engine.routing.Exchange;
import io.leveret.broker.engine.routing.Link;
import io.leveret.broker.engine.topology.VirtualHost;
import io.leveret.broker.management.definitions.Entries;
import io.leveret.broker.management.definitions.Export;
import io.leveret.broker.management.http.HttpError;
import io.leveret.broker.management.http.Request;
import io.leveret.broker.management.http.Response;
import io.leveret.broker.management.http.Role;
import io.leveret.broker.management.http.Router;
import io.leveret.broker.management.json.JsonObject;
import io.leveret.broker.session.Binding;
import java.net.URLEncoder;
import java.util.UUID;
import java.util.stream.Stream;

/** Bindings, with those of the default exchange that every queue has. */
record BindingsApi(Context broker) {
  void addTo(Router router) {
    router.addListing(
        "/api/bindings", Role.MANAGEMENT, request -> broker.list(request, BindingsApi::all));
    router.add(
        "GET /api/exchanges/:vhost/:name/bindings/source",
        Role.MANAGEMENT,
        request -> list(request, from(broker.vhost(request), broker.exchange(request, "name"))));
    router.add(
        "GET /api/exchanges/:vhost/:name/bindings/destination",
        Role.MANAGEMENT,
        request -> list(request, to(request, "name", true)));
    router.add(
        "GET /api/queues/:vhost/:name/bindings",
        Role.MANAGEMENT,
        request -> list(request, to(request, "name", false)));
    for (boolean toExchange : new boolean[] {false, true}) {
      String path = " /api/bindings/:vhost/e/:source/" + (toExchange ? "e" : "q") + "/:destination";
      router.add(
          "GET" + path, Role.MANAGEMENT, request -> list(request, between(request, toExchange)));
      router.add("POST" + path, Role.MANAGEMENT, request -> bind(request, toExchange));
      router.add(
          "GET" + path + "/:key",
          Role.MANAGEMENT,
          request -> json(broker.vhost(request), keyed(request, toExchange)));
      router.add(
          "DELETE" + path + "/:key",
          Role.MANAGEMENT,
          request -> {
            broker.change(request, session -> session.unbind(keyed(request, toExchange)));
            return Response.NO_CONTENT;
          });
    }
  }

  private Response bind(Request request, boolean toExchange) {
    Binding binding =
        Entries.binding(
            Context.exchangeName(request, "source"),
            toExchange ? Context.exchangeName(request, "destination") : request.path("destination"),
            toExchange,
            request.json());
    broker.change(request, session -> session.bind(binding));
    return Response.CREATED.with(
        "location",
        URLEncoder.encode(binding.destination(), UTF_8).replace("+", "%20")
            + "/"
            + URLEncoder.encode(key(binding), UTF_8).replace("%7E", "~"));
  }

  private static Stream<Listing.Item> all(VirtualHost vhost) {
    return vhost.exchanges().flatMap(exchange -> items(vhost, from(vhost, exchange)));
  }

  private static Stream<Binding> from(VirtualHost vhost, Exchange exchange) {
    return exchange.spec().name().isEmpty()
        ? vhost.queues().map(queue -> implicit(queue.spec().name()))
        : vhost.linksFrom(exchange).stream().map(Link::binding);
  }

  private Stream<Binding> to(Request request, String part, boolean toExchange) {
    Stream<Binding> made =
        broker
            .vhost(request)
            .linksTo(toExchange ? broker.exchange(request, part) : broker.queue(request, part))
            .stream()
            .map(Link::binding);
    return toExchange ? made : Stream.concat(Stream.of(implicit(request.path(part))), made);
  }

  private Stream<Binding> between(Request request, boolean toExchange) {
    String source = Context.exchangeName(request, "source");
    VirtualHost vhost = broker.vhost(request);
    String destination = request.path("destination");
    boolean exists =
        (toExchange ? vhost.findExchange(destination) : vhost.findQueue(destination)) != null;
    return exists
        ? to(request, "destination", toExchange).filter(binding -> binding.source().equals(source))
        : Stream.empty();
  }

  private Binding keyed(Request request, boolean toExchange) {
    return between(request, toExchange)
        .filter(binding -> key(binding).equals(request.path("key")))
        .findAny()
        .orElseThrow(HttpError::notFound);
  }

  private static Binding implicit(String queue) {
    return Binding.toQueue("", queue, queue);
  }

  private Object list(Request request, Stream<Binding> bindings) {
    return Listing.of(request, items(broker.vhost(request), bindings));
  }

  private static Stream<Listing.Item> items(VirtualHost vhost, Stream<Binding> bindings) {
    return bindings
        .sorted(Export.BINDING_ORDER)
        .map(
            binding ->
                new Listing.Item(vhost.name(), binding.source(), () -> json(vhost, binding)));
  }

  private static JsonObject json(VirtualHost vhost, Binding binding) {
    return Export.binding(vhost, binding).put("properties_key", key(binding));
  }

  /** Tells apart the bindings between one source and one destination. */
  private static String key(Binding binding) {
    String key = URLEncoder.encode(binding.key(), UTF_8).replace("*", "%2A");
    if (binding.arguments().isEmpty()) {
      return key.isEmpty() ? "~" : key;
    }
    return key
        + "~"
        + UUID.nameUUIDFromBytes(binding.arguments().encoded()).toString().replace("-", "");
  }
}
