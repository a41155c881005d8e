package io.leveret.broker.shovel;

import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;

import io.leveret.broker.admin.Administration;
import io.leveret.broker.admin.Edit;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.session.Connection;
import io.leveret.broker.session.Connector;
import io.leveret.broker.transfer.Worker;
import io.leveret.broker.util.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps a shovel running for each definition, between a start and a stop. Thread-safe. */
public final class Shovels {
  private static final System.Logger LOG = System.getLogger(Shovels.class.getName());

  private record Key(String vhost, String name) {}

  /** The way into this broker for a shovel that has one user's permissions. */
  private record AsUser(String user, Administration administration, Connector broker)
      implements Connector {
    @Override
    public Connection connect(String vhost) {
      return administration.connectAs(user, vhost);
    }

    @Override
    public Connection connect(String vhost, String other, String password) {
      return broker.connect(vhost, other, password);
    }
  }

  private final Administration administration;
  private final Map<Key, Shovel> running = new HashMap<>();
  private final List<Shovel> stopping = new ArrayList<>();
  private @Nullable Connector here;

  public Shovels(Administration administration) {
    this.administration = administration;
    administration.afterEachChange(this::refresh);
  }

  /** Starts them, with the way into this broker. It does not wait for any connection. */
  public synchronized void start(Connector broker) {
    here = broker;
    refresh();
  }

  /** Stops them, and waits for that. They may be started again. */
  public void stop() {
    List<Shovel> all;
    synchronized (this) {
      here = null;
      List.copyOf(running.keySet()).forEach(this::retire);
      all = List.copyOf(stopping);
    }
    all.forEach(shovel -> shovel.worker().stop());
  }

  public synchronized List<Shovel> all() {
    return List.copyOf(running.values());
  }

  /** Has one connect anew. */
  public synchronized void restart(Shovel shovel) {
    Key key = new Key(shovel.spec().vhost, shovel.spec().name);
    if (shovel.equals(running.get(key))) {
      launch(key, shovel.spec().definition);
    }
  }

  private synchronized void refresh() {
    Map<Key, FieldTable> defined = new HashMap<>();
    administration
        .shovels()
        .forEach(
            (vhost, byName) ->
                byName.forEach((name, value) -> defined.put(new Key(vhost, name), value)));
    List.copyOf(running.keySet()).stream()
        .filter(key -> !defined.containsKey(key))
        .forEach(this::retire);
    defined.forEach(
        (key, definition) -> {
          Shovel old = running.get(key);
          if (old == null || !old.spec().definition.equals(definition)) {
            launch(key, definition);
          }
        });
  }

  private void launch(Key key, FieldTable definition) {
    Shovel old = retire(key);
    try {
      if (here != null) {
        ShovelSpec spec = new ShovelSpec(key.vhost, key.name, definition);
        Connector way = spec.runAs == null ? here : new AsUser(spec.runAs, administration, here);
        Shovel shovel = new Shovel(spec, way, old, this::delete);
        running.put(key, shovel);
        shovel.worker().start();
      }
    } catch (IllegalArgumentException e) {
      LOG.log(
          WARNING, Text.printable("The shovel '" + key.name + "' cannot run: " + e.getMessage()));
    }
  }

  private @Nullable Shovel retire(Key key) {
    stopping.removeIf(shovel -> shovel.worker().status().state() == Worker.State.ENDED);
    Shovel shovel = running.remove(key);
    if (shovel != null) {
      shovel.worker().beginStop();
      stopping.add(shovel);
    }
    return shovel;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // If a crash undoes it, the shovel runs once more.
  private void delete(Shovel finished) {
    ShovelSpec spec = finished.spec();
    // The lock keeps a new definition of that name from coming in between.
    synchronized (administration) {
      if (!finished.worker().isStopping()) {
        administration.apply(new Edit.DeleteShovel(spec.vhost, spec.name));
        LOG.log(
            INFO,
            Text.printable(
                "The shovel '%s' in vhost '%s' has moved its %d messages, and is deleted"
                    .formatted(spec.name, spec.vhost, finished.worker().forwarded())));
      }
    }
  }
}
