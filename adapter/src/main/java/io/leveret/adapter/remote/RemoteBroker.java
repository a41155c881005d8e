package io.leveret.adapter.remote;

import io.leveret.adapter.backend.Backend;
import io.leveret.broker.Broker;
import io.leveret.broker.remote.RemoteConnector;
import io.leveret.broker.settings.Setting;
import io.leveret.broker.settings.Settings;
import io.leveret.jms.message.AllowedClasses;
import io.leveret.jms.xa.ResourceManager;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** A broker that may be away: one at a remote address, or the cluster of the adapter's own node. */
public final class RemoteBroker implements AutoCloseable {
  private static final Logger LOG = System.getLogger(RemoteBroker.class.getName());
  private static final long RETRY_MS = 1_000;

  /**
   * MDB sessions and pools replace a lost connection themselves, so no thread of the server's need
   * wait inside one. And a message that is fetched ahead for a busy session is kept from an idle
   * one.
   */
  private static final Map<String, String> OPTIONS =
      Map.of("reconnect_timeout", "0", "prefetch", "1", "connection_name", "Leveret adapter");

  private final Approach approach;
  private final DoubtMarker marker;
  private final RemoteBranches branches;
  private final Backend backend;

  private RemoteBroker(Approach approach, Settings settings, AllowedClasses allowed) {
    this.approach = approach;
    Path folder = settings.get(Setting.DATA_DIR);
    marker = new DoubtMarker(folder);
    branches = new RemoteBranches(marker, new DecisionFiles(folder), approach);
    backend =
        new Backend(
            approach, approach.vhost(), approach::keepsOut, new ResourceManager(branches), allowed);
  }

  /**
   * Gives the Leveret or the RabbitMQ at the remote address. It makes no connection yet.
   *
   * @throws IllegalArgumentException if an address is malformed
   */
  public static RemoteBroker atAddress(Settings settings, AllowedClasses allowed) {
    Map<String, String> defaults = new HashMap<>(OPTIONS);
    settings.find(Setting.REMOTE_USER).ifPresent(user -> defaults.put("user", user));
    settings.find(Setting.REMOTE_PASSWORD).ifPresent(secret -> defaults.put("password", secret));
    RemoteConnector addresses =
        new RemoteConnector(settings.get(Setting.REMOTE_ADDRESS), null, defaults);
    LOG.log(Level.INFO, "Leveret starts no broker, and uses the one at " + addresses);
    return new RemoteBroker(new WatchedConnector(addresses), settings, allowed);
  }

  /** Gives the cluster that a broker in this server is a node of, if it is one. */
  public static Optional<RemoteBroker> behind(
      Broker node, Settings settings, AllowedClasses allowed) {
    return node.cluster()
        .map(cluster -> new ClusterApproach(cluster, node.connector()))
        .map(approach -> new RemoteBroker(approach, settings, allowed));
  }

  /** Tries the broker, so that the log tells of a fault at once. It waits only if recovery must. */
  public void start() throws InterruptedException {
    if (!approach.answers() && marker.isInherited()) {
      LOG.log(
          Level.WARNING,
          "The start waits for the broker, since the last run may have left transactions in doubt"
              + " there, and Payara would forget them. To give them up, delete %s and start again."
                  .formatted(marker));
      do {
        Thread.sleep(RETRY_MS);
      } while (!approach.answers());
    }
  }

  public Backend backend() {
    return backend;
  }

  /** Finishes the two-phase commits that an outage has cut short. */
  public void catchUp() {
    branches.deliverOwed();
  }

  @Override
  public void close() {
    branches.close();
    approach.close();
  }
}
