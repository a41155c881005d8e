package io.leveret.broker.engine;

import static io.leveret.broker.session.ReplyCode.CONNECTION_FORCED;
import static io.leveret.broker.session.ReplyCode.NOT_ALLOWED;
import static io.leveret.broker.session.ReplyCode.NOT_FOUND;

import io.leveret.broker.access.Account;
import io.leveret.broker.access.Grant;
import io.leveret.broker.engine.flow.Alarms;
import io.leveret.broker.engine.flow.MemoryBudget;
import io.leveret.broker.engine.queue.MessageQueue;
import io.leveret.broker.engine.queue.QueueType;
import io.leveret.broker.engine.queue.Resources;
import io.leveret.broker.engine.topology.Catalog;
import io.leveret.broker.engine.topology.VirtualHost;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Connection;
import io.leveret.broker.store.Changes;
import io.leveret.broker.store.Journal;
import io.leveret.broker.util.Timers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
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
      throw notFound(vhostName);
    }
    EngineConnection connection = new EngineConnection(this, vhost, grant);
    // Listed first and checked then, so that whoever takes the right away meanwhile finds it.
    connections.add(connection);
    try {
      if (stopping) {
        throw shutdown();
      } else if (vhosts.get(vhostName) != vhost) {
        throw notFound(vhostName);
      }
      grant.checkVhost();
      return connection;
    } catch (BrokerException refusal) {
      forget(connection);
      throw refusal;
    }
  }

  /** Returns a live view of the vhosts, by name. */
  public Map<String, VirtualHost> vhosts() {
    return Collections.unmodifiableMap(vhosts);
  }

  /** Returns the default queue type that a vhost has, or would get if it were created now. */
  public QueueType defaultQueueType(String vhostName) {
    VirtualHost vhost = vhosts.get(vhostName);
    return vhost == null ? options.defaultQueueType() : vhost.defaultQueueType();
  }

  /**
   * Creates vhosts or sets their default queue types, in one atomic commit with other changes. For
   * one caller at a time, with {@link #deleteVhost}.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // It stores again what the commit has stored.
  public CompletableFuture<Void> putVhosts(Map<String, QueueType> types, Changes alongWith) {
    List<VirtualHost> wanted = new ArrayList<>();
    types.forEach((name, type) -> wanted.add(new VirtualHost(name, type, services)));
    wanted.forEach(vhost -> Catalog.add(vhost, alongWith));
    // A vhost must reach the journal before anything in it can.
    CompletableFuture<Void> synced = resources.journal().commit(alongWith);
    for (VirtualHost vhost : wanted) {
      VirtualHost existing = vhosts.putIfAbsent(vhost.name(), vhost);
      if (existing != null && existing.defaultQueueType() != vhost.defaultQueueType()) {
        existing.setDefaultQueueType(vhost.defaultQueueType());
      }
    }
    return synced;
  }

  /** Ends a vhost's connections, and deletes it in one atomic commit with other changes. */
  public CompletableFuture<Void> deleteVhost(String name, Consumer<Changes> alongWith) {
    VirtualHost vhost = vhosts.remove(name);
    if (vhost == null) {
      throw NOT_FOUND.because("no vhost '" + name + "'");
    }
    end(connection -> connection.vhost == vhost, "vhost '" + name + "' is deleted");
    return vhost.delete(alongWith);
  }

  /** Ends the connections of a user who has been deleted. */
  public void disconnect(Account deleted) {
    end(
        connection -> connection.grant.belongsTo(deleted),
        "user '" + deleted.user().name() + "' is deleted");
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

  /**
   * Call this last, before the journal closes. After a clean stop only marked messages count as
   * redelivered, and open transactions and sessions that nobody closed have not marked theirs.
   */
  public void stopQueues() {
    queues().forEach(MessageQueue::stop);
  }

  private void end(Predicate<EngineConnection> which, String reason) {
    BrokerException forced = CONNECTION_FORCED.because(reason);
    connections.stream().filter(which).forEach(connection -> connection.end(forced));
  }

  private static BrokerException notFound(String vhostName) {
    return NOT_ALLOWED.because("vhost " + vhostName + " not found");
  }

  private static BrokerException shutdown() {
    return CONNECTION_FORCED.because("broker forced connection closure with reason 'shutdown'");
  }
}
