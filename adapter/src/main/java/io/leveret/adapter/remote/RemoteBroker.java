package io.leveret.adapter.remote;

import io.leveret.adapter.backend.Backend;
import io.leveret.broker.remote.RemoteConnector;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.settings.Setting;
import io.leveret.broker.settings.Settings;
import io.leveret.jms.message.AllowedClasses;
import io.leveret.jms.xa.ResourceManager;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.Map;

/** A Leveret or a RabbitMQ that the adapter uses in place of a broker of its own. */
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

  private final RemoteConnector addresses;
  private final WatchedConnector connector;
  private final DoubtMarker marker;
  private final RemoteBranches branches;
  private final Backend backend;

  /**
   * Makes no connection yet.
   *
   * @throws IllegalArgumentException if an address is malformed
   */
  public RemoteBroker(Settings settings, AllowedClasses allowed) {
    Map<String, String> defaults = new HashMap<>(OPTIONS);
    settings.find(Setting.REMOTE_USER).ifPresent(user -> defaults.put("user", user));
    settings.find(Setting.REMOTE_PASSWORD).ifPresent(secret -> defaults.put("password", secret));
    addresses = new RemoteConnector(settings.get(Setting.REMOTE_ADDRESS), null, defaults);
    connector = new WatchedConnector(addresses);
    marker = new DoubtMarker(settings.get(Setting.DATA_DIR));
    branches = new RemoteBranches(marker);
    backend =
        new Backend(
            connector,
            addresses.vhost(),
            connector::keepsOut,
            new ResourceManager(branches),
            allowed);
  }

  /** Tries the broker, so that the log tells of a fault at once. It waits only if recovery must. */
  public void start() throws InterruptedException {
    LOG.log(Level.INFO, "Leveret starts no broker, and uses the one at " + addresses);
    if (!answers() && marker.isInherited()) {
      LOG.log(
          Level.WARNING,
          "The start waits for the broker, since the last run may have left transactions in doubt"
              + " there, and Payara would forget them. To give them up, delete %s and start again."
                  .formatted(marker));
      do {
        Thread.sleep(RETRY_MS);
      } while (!answers());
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
    connector.close();
  }

  private boolean answers() {
    try {
      connector.connect(addresses.vhost()).close();
      return true;
    } catch (BrokerException logged) {
      return false;
    }
  }
}
