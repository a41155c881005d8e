package io.leveret.adapter;

import io.leveret.adapter.backend.Backend;
import io.leveret.adapter.bridge.Bridges;
import io.leveret.adapter.remote.RemoteBroker;
import io.leveret.broker.Broker;
import io.leveret.broker.session.Mdb;
import io.leveret.broker.settings.Setting;
import io.leveret.broker.settings.Settings;
import io.leveret.broker.settings.StartupException;
import io.leveret.jms.message.AllowedClasses;
import io.leveret.jms.xa.ResourceManager;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A running broker and its users. WildFly starts one more adapter instance for each definition
 * annotation, without the configured properties, and they must all reach the same broker.
 */
final class SharedBroker {
  private static final Logger LOG = System.getLogger(SharedBroker.class.getName());
  private static final Map<Object, SharedBroker> RUNNING = new LinkedHashMap<>();

  /** A cluster's node has both this and {@link #remote}. */
  private final @Nullable Broker broker;

  private final @Nullable RemoteBroker remote;
  private final Set<Mdb> mdbs;
  private final Backend backend;
  private final Bridges bridges;
  private int users;

  private SharedBroker(Settings settings) {
    AllowedClasses allowed = allowedClasses(settings);
    bridges = new Bridges(settings);
    if (settings.find(Setting.REMOTE_ADDRESS).isPresent()) {
      broker = null;
      remote = reach(settings, allowed);
      mdbs = ConcurrentHashMap.newKeySet();
      backend = remote.backend();
    } else {
      Netty.load();
      broker = Broker.start(settings);
      try {
        remote = RemoteBroker.behind(broker, settings, allowed).orElse(null);
      } catch (StartupException e) {
        broker.close();
        throw e;
      }
      mdbs = broker.mdbs();
      backend =
          remote != null
              ? remote.backend()
              : new Backend(
                  broker.connector(), "/", login -> false, new ResourceManager(), allowed);
    }
  }

  private SharedBroker start() {
    try {
      if (remote != null) {
        remote.start();
      }
    } catch (InterruptedException e) {
      close();
      Thread.currentThread().interrupt();
      throw new StartupException("It was interrupted as it waited for the broker.");
    }
    if (broker != null) {
      broker.bridges().addAll(bridges.start(backend));
    }
    return this;
  }

  private void close() {
    bridges.close();
    if (remote != null) {
      remote.close();
    }
    if (broker != null) {
      broker.close();
    }
  }

  /**
   * Joins the broker at the same address and login or in the same data folder, or given no settings
   * any broker, or starts one.
   */
  static synchronized SharedBroker acquire(Map<String, String> given) {
    SharedBroker shared;
    if (given.values().stream().allMatch(String::isBlank) && !RUNNING.isEmpty()) {
      shared = RUNNING.values().iterator().next();
    } else {
      Settings settings = Settings.load(given);
      Object place =
          settings.find(Setting.REMOTE_ADDRESS).isEmpty()
              ? settings.get(Setting.DATA_DIR)
              : Stream.of(Setting.REMOTE_ADDRESS, Setting.REMOTE_USER, Setting.REMOTE_PASSWORD)
                  .map(settings::find)
                  .toList();
      shared = RUNNING.computeIfAbsent(place, first -> new SharedBroker(settings).start());
    }
    shared.users++;
    return shared;
  }

  static synchronized void release(SharedBroker shared) {
    if (--shared.users == 0) {
      RUNNING.values().remove(shared);
      shared.close();
    }
  }

  Set<Mdb> mdbs() {
    return mdbs;
  }

  /** Does what is due about once a second. */
  void tick() {
    try {
      backend.resourceManager().rollBackOverdue();
      if (remote != null) {
        remote.catchUp();
      }
    } catch (RuntimeException | Error e) {
      // It would end the timer. The heap is shared with applications that may fill it for a moment.
      LOG.log(Level.WARNING, "Transactions could not be looked after, until the next second", e);
    }
  }

  Backend backend() {
    return backend;
  }

  private static RemoteBroker reach(Settings settings, AllowedClasses allowed) {
    try {
      return RemoteBroker.atAddress(settings, allowed);
    } catch (IllegalArgumentException e) {
      // The value may hold a password, so it is not quoted.
      throw new StartupException(Setting.REMOTE_ADDRESS + " is wrong. " + e.getMessage() + ".");
    }
  }

  private static AllowedClasses allowedClasses(Settings settings) {
    String patterns = settings.find(Setting.JMS_ALLOWED_CLASSES).orElse("");
    try {
      return new AllowedClasses(patterns);
    } catch (IllegalArgumentException e) {
      throw new StartupException(
          "%s is '%s'. It must be a list such as com.shop.Order,com.shop.events.**"
              .formatted(Setting.JMS_ALLOWED_CLASSES, patterns),
          e);
    }
  }
}
