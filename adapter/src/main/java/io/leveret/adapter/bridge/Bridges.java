package io.leveret.adapter.bridge;

import io.leveret.adapter.backend.Backend;
import io.leveret.broker.settings.Setting;
import io.leveret.broker.settings.Settings;
import io.leveret.broker.settings.StartupException;
import io.leveret.broker.transfer.BridgeView;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The bridges that the settings ask for. One thread starts and closes them. */
public final class Bridges implements AutoCloseable {
  private final Settings settings;
  private final List<BridgeSpec> specs;
  private final List<BridgeView> running = new ArrayList<>();

  /**
   * Reads them.
   *
   * @throws StartupException if their file has a fault
   */
  public Bridges(Settings settings) {
    this.settings = settings;
    this.specs = settings.find(Setting.BRIDGES_FILE).map(BridgeFile::read).orElse(List.of());
    if (!specs.isEmpty() && settings.find(Setting.REMOTE_ADDRESS).isPresent()) {
      throw new StartupException(
          "%s needs the broker in this server, and %s names another. Set up the bridges there."
              .formatted(Setting.BRIDGES_FILE, Setting.REMOTE_ADDRESS));
    }
  }

  /** Starts them without waiting for their other sides, and returns what operators see. */
  public List<BridgeView> start(Backend broker) {
    Path folder = settings.get(Setting.DATA_DIR).resolve("bridges");
    NearSide near = new NearSide(broker, settings.find(Setting.JMS_ALLOWED_CLASSES).orElse(""));
    for (BridgeSpec spec : specs) {
      Bridge bridge = new Bridge(spec, specs, near, folder);
      running.add(bridge);
      bridge.worker().start();
    }
    return List.copyOf(running);
  }

  @Override
  public void close() {
    running.forEach(bridge -> bridge.worker().beginStop());
    running.forEach(bridge -> bridge.worker().stop());
    running.clear();
  }
}
