package io.leveret.broker.management.metrics;

import io.leveret.broker.cluster.Cluster;
import io.leveret.broker.cluster.MemberView;
import io.leveret.broker.engine.Engine;
import io.leveret.broker.session.Mdb;
import io.leveret.broker.store.Store;
import io.leveret.broker.store.disk.Disk;
import io.leveret.broker.transfer.BridgeView;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What this node says about itself, whether or not an engine runs on it. Thread-safe. */
public final class NodeFacts {
  public static final String CLUSTER = "leveret";

  /** Tools choose their behaviour by this, so it names the RabbitMQ that we match. */
  public static final String RABBITMQ_VERSION = "4.2.5";

  private static final String SINGLE_NAME = "leveret@localhost";

  /** The engine that runs on this node, with its store. */
  public record Running(Engine engine, Store store) {}

  /** What the node may use: of its heap for messages, and of its disk all but a reserve. */
  public record Limits(long memoryBytes, long diskReserveBytes) {}

  /** Its open ports by RabbitMQ's protocol names, as they open. */
  public final Map<String, InetSocketAddress> listeners = new ConcurrentHashMap<>();

  public final Set<Mdb> mdbs = ConcurrentHashMap.newKeySet();
  public final Set<BridgeView> bridges = ConcurrentHashMap.newKeySet();
  public final Limits limits;
  public final @Nullable Cluster cluster;

  private final long startedNs = System.nanoTime();
  private final Disk disk;
  private final Supplier<Optional<Running>> running;
  private volatile boolean importing;

  public NodeFacts(
      Limits limits, Disk disk, @Nullable Cluster cluster, Supplier<Optional<Running>> running) {
    this.limits = limits;
    this.disk = disk;
    this.cluster = cluster;
    this.running = running;
  }

  public String name() {
    return cluster == null ? SINGLE_NAME : cluster.name();
  }

  /** Lists the nodes of its cluster, or none for a single node. */
  public List<MemberView> members() {
    return cluster == null ? List.of() : cluster.members();
  }

  public Optional<Engine> engine() {
    return running.get().map(Running::engine);
  }

  public long uptimeMs() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startedNs);
  }

  public long memoryUsed() {
    return engine().map(Engine::memoryUsed).orElse(0L)
        + (cluster == null ? 0 : cluster.relayedBytes());
  }

  public boolean hasMemoryAlarm() {
    return hasAlarm("memory");
  }

  /** A cluster's engine has this alarm for any node's disk, so a node goes by its own. */
  public boolean hasDiskAlarm() {
    return cluster == null ? hasAlarm("disk") : cluster.isShortOfSpace();
  }

  private boolean hasAlarm(String resource) {
    return engine().map(Engine::alarm).filter(alarm -> alarm.endsWith(resource)).isPresent();
  }

  /** Returns the alarm that this node is the cause of, or null. */
  public @Nullable String ownAlarm() {
    if (cluster == null || hasMemoryAlarm()) {
      return engine().map(Engine::alarm).orElse(null);
    }
    return hasDiskAlarm() ? "low on disk" : null;
  }

  /** Gives -1 if the disk does not say, which must not hide the other figures. */
  public long freeDiskBytes() {
    try {
      return disk.freeBytes();
    } catch (IOException e) {
      return -1;
    }
  }

  /** Returns why it stores nothing until it is restarted, or null. Having no leader is no fault. */
  public @Nullable String storeFault() {
    boolean stopped =
        cluster == null
            ? running.get().filter(now -> now.store.isStopped()).isPresent()
            : cluster.hasDroppedOut();
    return stopped ? "the store has stopped" : null;
  }

  public void setImporting(boolean underWay) {
    importing = underWay;
  }

  /** Returns why clients should not be sent here now, or null. Strangers may read it. */
  public @Nullable String unready() {
    if (!listeners.containsKey("amqp")) {
      return "AMQP is not listening";
    } else if (cluster == null) {
      return storeFault();
    } else if (!cluster.isServing() && cluster.hasDroppedOut()) {
      return "this node takes no part in its cluster; its log says why";
    } else if (!cluster.isServing()) {
      List<MemberView> all = members();
      return "this node reaches no leader; it sees %d of %d nodes running"
          .formatted(all.stream().filter(MemberView::running).count(), all.size());
    }
    return importing ? "the definitions file is being loaded" : null;
  }
}
