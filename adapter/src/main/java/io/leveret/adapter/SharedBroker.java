package io.leveret.adapter;

import io.leveret.adapter.backend.Backend;
import io.leveret.broker.Broker;
import io.leveret.broker.session.Mdb;
import io.leveret.broker.settings.Setting;
import io.leveret.broker.settings.Settings;
import io.leveret.broker.settings.StartupException;
import io.leveret.jms.message.AllowedClasses;
import io.leveret.jms.xa.ResourceManager;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * A running broker and its users. WildFly starts one more adapter instance for each definition
 * annotation, without the configured properties, and they must all reach the same broker.
 */
final class SharedBroker {
  private static final Map<Path, SharedBroker> RUNNING = new LinkedHashMap<>();

  private final Broker broker;
  private final Backend backend;
  private int users;

  private SharedBroker(Settings settings) {
    AllowedClasses allowed = allowedClasses(settings);
    Netty.loadWithoutFlightRecorder();
    broker = Broker.start(settings);
    backend = new Backend(broker.connector(), new ResourceManager(), allowed);
  }

  /** Joins the broker on the same data folder, or given no settings any broker, or starts one. */
  static synchronized SharedBroker acquire(Map<String, String> given) {
    SharedBroker shared;
    if (given.values().stream().allMatch(String::isBlank) && !RUNNING.isEmpty()) {
      shared = RUNNING.values().iterator().next();
    } else {
      Settings settings = Settings.load(given);
      shared =
          RUNNING.computeIfAbsent(
              settings.get(Setting.DATA_DIR), folder -> new SharedBroker(settings));
    }
    shared.users++;
    return shared;
  }

  static synchronized void release(SharedBroker shared) {
    if (--shared.users == 0) {
      RUNNING.values().remove(shared);
      shared.broker.close();
    }
  }

  Set<Mdb> mdbs() {
    return broker.mdbs();
  }

  Backend backend() {
    return backend;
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
