package io.leveret.broker.management.api;

import io.leveret.broker.management.http.Router;

/** All the resources. */
public final class Api {
  private Api() {}

  public static void addTo(Router router, Context broker) {
    new HealthApi(broker).addTo(router);
    new NodeApi(broker).addTo(router);
    new TopologyApi(broker).addTo(router);
    new BindingsApi(broker).addTo(router);
    new MessagesApi(broker).addTo(router);
    Replay.addTo(router, broker);
    new TraceApi(broker).addTo(router);
    new ConnectionsApi(broker).addTo(router);
    new VhostsApi(broker).addTo(router);
    new UsersApi(broker).addTo(router);
    new ShovelsApi(broker).addTo(router);
    new BridgesApi(broker).addTo(router);
    new ServerApi(broker).addTo(router);
  }
}
