package io.leveret.broker.management.api;

import io.leveret.broker.management.http.Request;
import io.leveret.broker.management.http.Role;
import io.leveret.broker.management.http.Router;
import io.leveret.broker.management.json.JsonObject;
import io.leveret.broker.transfer.BridgeView;
import io.leveret.broker.transfer.Worker;
import java.util.Locale;

/** The adapter's bridges to other JMS providers. */
record BridgesApi(Context broker) {
  void addTo(Router router) {
    router.addListing("/api/bridges", Role.MONITORING, this::list);
  }

  private Object list(Request request) {
    String vhost = request.hasPath("vhost") ? broker.vhost(request).name() : null;
    return Listing.ofJson(
        request,
        broker
            .nodes()
            .gather(Nodes.Part.BRIDGES)
            .filter(bridge -> vhost == null || vhost.equals(bridge.text("vhost"))));
  }

  static JsonObject json(BridgeView bridge) {
    Worker.Status status = bridge.worker().status();
    return JsonObject.of("name", bridge.name())
        .put("vhost", bridge.vhost())
        .put("from", bridge.source())
        .put("to", bridge.target())
        .put("state", status.state().name().toLowerCase(Locale.ROOT))
        .putIfPresent("state_reason", status.reason())
        .put("state_since", status.since().toEpochMilli())
        .putIfPresent("xa", bridge.isOnceOnly())
        .put("forwarded", bridge.worker().forwarded());
  }
}
