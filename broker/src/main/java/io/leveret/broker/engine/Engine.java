package io.leveret.broker.engine;

import static io.leveret.broker.session.ReplyCode.CONNECTION_FORCED;
import static io.leveret.broker.session.ReplyCode.NOT_ALLOWED;

import io.leveret.broker.access.Grant;
import io.leveret.broker.engine.flow.Alarms;
import io.leveret.broker.engine.flow.MemoryBudget;
import io.leveret.broker.engine.queue.MessageQueue;
import io.leveret.broker.engine.queue.Resources;
import io.leveret.broker.engine.topology.Catalog;
import io.leveret.broker.engine.topology.VirtualHost;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Connection;
import io.leveret.broker.store.Changes;
import io.leveret.broker.store.Journal;
import io.leveret.broker.util.Timers;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * The broker without its sockets and threads: the vhosts, over a journal and a clock. Thread-safe.
 */
public final class Engine implements AutoCloseable {
  public static final String DEFAULT_VHOST = "/";

  final Resources resources;
  final EngineOptions options;
  final Alarms alarms;
  final PreparedBranches branches;
  private final VirtualHost.Services services;
  private final Map<String, VirtualHost> vhosts = new ConcurrentHashMap<>();
  private final Set<EngineConnection> connections = ConcurrentHashMap.newKeySet();
  private volatile boolean stopping;

  /** Rebuilds what a recovered journal holds. The journal must not have been started. */
  public Engine(Journal journal, Timers timers, EngineOptions options) throws IOException {
    this.options = options;
    this.resources = new Resources(journal, new MemoryBudget(options.memoryBytes()), timers);
    this.alarms = new Alarms(resources.memory(), journal, timers, this::queues);
    NavigableMap<String, byte[]> definitions = journal.definitions();
    this.services =
        new VirtualHost.Services(resources, new Catalog(journal, definitions), () -> stopping);
    vhosts.putAll(services.catalog().restore(definitions, services));
    Map<Long, MessageQueue> queues =
        queues().stream().collect(Collectors.toMap(MessageQueue::id, queue -> queue));
    Changes changes = services.catalog().restoreContents(definitions, queues);
    this.branches = new PreparedBranches(definitions, queues, resources);
    if (definitions.isEmpty()) {
      VirtualHost first = new VirtualHost(DEFAULT_VHOST, options.defaultQueueType(), services);
      vhosts.put(DEFAULT_VHOST, first);
      Catalog.add(first, changes);
    }
    journal.write(changes);
    queues().forEach(MessageQueue::start);
  }

  /** Opens a connection for a user who has logged in. */
  public Connection connect(String vhostName, Grant grant) {
    VirtualHost vhost = vhosts.get(vhostName);
    if (vhost == null) {
      throw NOT_ALLOWED.because("vhost " + vhostName + " not found");
    }
    EngineConnection connection = new EngineConnection(this, vhost, grant);
    connections.add(connection);
    if (stopping) {
      throw shutdown();
    }
    return connection;
  }

  /** Returns the heap that messages take now, as the budget counts it. */
  public long memoryUsed() {
    return resources.memory().used();
  }

  void forget(EngineConnection connection) {
    connections.remove(connection);
  }

  private List<MessageQueue> queues() {
    return vhosts.values().stream().flatMap(VirtualHost::allQueues).toList();
  }

  /** Tells every connection to end. Their owners close them, each on its own thread. */
  @Override
  public void close() {
    stopping = true;
    connections.forEach(connection -> connection.end(shutdown()));
  }

  private static BrokerException shutdown() {
    return CONNECTION_FORCED.because("broker forced connection closure with reason 'shutdown'");
  }
}
