package io.leveret.broker.management.api;

import io.leveret.broker.management.http.Router;

/** All the resources. */
public final class Api {
  private Api() {}

  /** Adds those that every node serves by itself. */
  public static void addOwn(Router router, Nodes nodes) {
    new HealthApi(nodes.self).addTo(router);
    new NodesApi(nodes).addTo(router);
    UsersApi.addWhoami(router, nodes.self);
  }

  /** Adds those that need the engine. */
  public static void addTo(Router router, Context broker) {
    HealthApi.addEngineChecks(router, broker);
    if (broker.node().cluster != null) {
      NodesApi.addRemoval(router, broker.node().cluster);
    }
    new OverviewApi(broker).addTo(router);
    new TopologyApi(broker).addTo(router);
    new BindingsApi(broker).addTo(router);
    new MessagesApi(broker).addTo(router);
    Replay.addTo(router, broker);
    new TraceApi(broker).addTo(router);
    new ConnectionsApi(broker).addTo(router);
    new VhostsApi(broker).addTo(router);
    new PoliciesApi(broker).addTo(router);
    new UsersApi(broker).addTo(router);
    new ShovelsApi(broker).addTo(router);
    new BridgesApi(broker).addTo(router);
    new ServerApi(broker).addTo(router);
  }
}
