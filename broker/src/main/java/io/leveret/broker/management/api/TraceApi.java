package io.leveret.broker.management.api;

import io.leveret.broker.engine.queue.MessageQueue;
import io.leveret.broker.engine.routing.Exchange;
import io.leveret.broker.engine.routing.Link;
import io.leveret.broker.engine.routing.Route;
import io.leveret.broker.engine.topology.VirtualHost;
import io.leveret.broker.management.definitions.Export;
import io.leveret.broker.management.http.Request;
import io.leveret.broker.management.http.Role;
import io.leveret.broker.management.http.Router;
import io.leveret.broker.management.json.JsonObject;
import io.leveret.broker.management.json.MessageJson;
import io.leveret.broker.message.Message;
import io.leveret.broker.session.Binding;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The route tracer: the walk that a publish takes, with no message sent. */
record TraceApi(Context broker) {
  private static final int MAX_BINDINGS_SHOWN = 100;

  private static final class Walk implements Route.Tracer {
    final List<Exchange> exchanges = new ArrayList<>();
    final Set<Link> followed = new HashSet<>();
    final Map<Exchange, String> alternates = new HashMap<>();

    @Override
    public void entered(Exchange exchange) {
      exchanges.add(exchange);
    }

    @Override
    public void followed(Link link) {
      followed.add(link);
    }

    @Override
    public void fellBack(Exchange from, String alternate) {
      alternates.put(from, alternate);
    }
  }

  void addTo(Router router) {
    router.add("POST /api/exchanges/:vhost/:name/trace", Role.MANAGEMENT, this::trace);
  }

  private JsonObject trace(Request request) {
    VirtualHost vhost = broker.vhost(request);
    Exchange start = broker.exchange(request, "name");
    Message message =
        MessageJson.read(
            start.spec().name(),
            request.json().put("payload", "").put("payload_encoding", "string"));
    Walk walk = new Walk();
    Set<MessageQueue> reached =
        new LinkedHashSet<>(List.of(new Route(vhost, start, message, true, walk).queues()));
    // An exchange further on may hold the message back. Follow it to where it goes afterwards.
    Set<Exchange> released = new HashSet<>(Set.of(start));
    for (int i = 0; i < walk.exchanges.size(); i++) {
      Exchange exchange = walk.exchanges.get(i);
      if (reached.remove(exchange.waitingRoom()) && released.add(exchange)) {
        reached.addAll(List.of(new Route(vhost, exchange, message, true, walk).queues()));
      }
    }
    List<String> queues = reached.stream().map(queue -> queue.spec().name()).toList();
    return JsonObject.of("routed", !queues.isEmpty())
        .put("queues", queues)
        .put(
            "exchanges",
            walk.exchanges.stream()
                .distinct()
                .map(exchange -> step(vhost, exchange, walk, message)));
  }

  private static JsonObject step(VirtualHost vhost, Exchange exchange, Walk walk, Message message) {
    Stream<JsonObject> bindings;
    List<Link> links = vhost.linksFrom(exchange);
    if (exchange.spec().name().isEmpty()) {
      bindings =
          Route.keys(message).stream()
              .filter(key -> vhost.findQueue(key) != null)
              .map(
                  key -> Export.binding(vhost, Binding.toQueue("", key, key)).put("matched", true));
    } else {
      bindings =
          Stream.concat(
                  links.stream().filter(walk.followed::contains),
                  links.stream().filter(link -> !walk.followed.contains(link)))
              .limit(MAX_BINDINGS_SHOWN)
              .map(
                  link ->
                      Export.binding(vhost, link.binding())
                          .put("matched", walk.followed.contains(link)));
    }
    return JsonObject.of("name", exchange.spec().name())
        .put("type", exchange.spec().type())
        .put("bindings", bindings)
        .put("bindings_not_shown", Math.max(0, links.size() - MAX_BINDINGS_SHOWN))
        .putIfPresent("alternate_exchange", walk.alternates.get(exchange));
  }
}
