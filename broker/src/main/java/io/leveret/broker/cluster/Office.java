package io.leveret.broker.cluster;

import io.leveret.broker.cluster.relay.downlink.Host;
import io.leveret.broker.store.Store;
import java.io.IOException;

/** What runs only on the leader: the engine, and all that needs it close by. */
public interface Office extends Host, AutoCloseable {

  /** Opens one for each leadership. */
  interface Opener {
    /**
     * Starts it on a store.
     *
     * @param first whether it is the cluster's first
     */
    Office open(Store store, boolean first) throws IOException;
  }

  /** Stops deliveries, marks what clients hold, and ends its threads. */
  @Override
  void close();
}
