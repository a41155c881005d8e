package io.leveret.broker.engine;

import static io.leveret.broker.session.ReplyCode.CONNECTION_FORCED;
import static io.leveret.broker.session.ReplyCode.NOT_ALLOWED;
import static io.leveret.broker.session.ReplyCode.NOT_FOUND;

import io.leveret.broker.access.Account;
import io.leveret.broker.access.Grant;
import io.leveret.broker.engine.flow.Alarms;
import io.leveret.broker.engine.flow.MemoryBudget;
import io.leveret.broker.engine.policy.VhostRules;
import io.leveret.broker.engine.queue.MessageQueue;
import io.leveret.broker.engine.queue.Resources;
import io.leveret.broker.engine.stats.BranchStats;
import io.leveret.broker.engine.stats.ConnectionView;
import io.leveret.broker.engine.stats.Tally;
import io.leveret.broker.engine.topology.Catalog;
import io.leveret.broker.engine.topology.VhostPlan;
import io.leveret.broker.engine.topology.VirtualHost;
import io.leveret.broker.session.BranchId;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Connection;
import io.leveret.broker.session.Transaction;
import io.leveret.broker.store.Changes;
import io.leveret.broker.store.Store;
import io.leveret.broker.store.UnreadableJournalException;
import io.leveret.broker.util.Timers;
import java.io.IOException;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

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
  private final Map<VirtualHost, Traffic> traffic = new ConcurrentHashMap<>();
  private final AtomicLong connectionsOpened = new AtomicLong();
  private final Orphans orphans;
  private volatile boolean stopping;

  /** Rebuilds what a recovered journal holds. The journal must not have been started. */
  public Engine(Store journal, Timers timers, EngineOptions options) throws IOException {
    this.options = options;
    this.resources = new Resources(journal, new MemoryBudget(options.memoryBytes()), timers);
    this.alarms = new Alarms(resources.memory(), journal, timers, this::queues);
    NavigableMap<String, byte[]> definitions = journal.definitions();
    Changes changes;
    try {
      this.services =
          new VirtualHost.Services(resources, new Catalog(journal, definitions), () -> stopping);
      vhosts.putAll(services.catalog().restore(definitions, services));
      Map<Long, MessageQueue> queues =
          queues().stream().collect(Collectors.toMap(MessageQueue::id, queue -> queue));
      changes = services.catalog().restoreContents(definitions, queues);
      this.branches = new PreparedBranches(definitions, queues, resources);
    } catch (RuntimeException e) {
      throw UnreadableJournalException.malformedDefinition(journal.disk().describe(""), e);
    }
    if (Store.isUnused(definitions)) {
      VirtualHost first = new VirtualHost(DEFAULT_VHOST, options.defaultQueueType(), services);
      vhosts.put(DEFAULT_VHOST, first);
      new VhostPlan(first).describe(changes);
    }
    journal.write(changes);
    queues().forEach(MessageQueue::start);
    this.orphans = new Orphans(vhosts.values());
    if (!journal.isReplicated()) {
      orphans.delete(id -> true);
    }
  }

  /** Opens a connection for a user who has logged in. */
  public Connection connect(String vhostName, Grant grant) {
    return connect(vhostName, grant, true, null);
  }

  /**
   * Opens a connection that may outlast this engine, and gives it the exclusive queues that it had
   * in the one before.
   *
   * @param id no number, and no other connection's in any run
   */
  public Connection connect(String vhostName, Grant grant, String id) {
    EngineConnection connection = connect(vhostName, grant, true, id);
    orphans.returnTo(connection);
    return connection;
  }

  /** Deletes the exclusive queues that wait for connections with such ids to come back. */
  public void deleteOrphans(Predicate<String> ids) {
    orphans.delete(ids);
  }

  /** Deletes the auto-delete queues whose consumers have not come back. */
  public void deleteAbandoned() {
    queues().forEach(MessageQueue::deleteIfAbandoned);
  }

  /** Opens a connection for an operator, whom the vhost's connection limit must not lock out. */
  public Connection connectOperator(String vhostName, Grant grant) {
    return connect(vhostName, grant, false, null);
  }

  private EngineConnection connect(
      String vhostName, Grant grant, boolean limited, @Nullable String id) {
    VirtualHost vhost = vhosts.get(vhostName);
    if (vhost == null) {
      throw notFound(vhostName);
    }
    Traffic counted = traffic.computeIfAbsent(vhost, first -> new Traffic());
    // The limit is for clients. It must not lock out the server's own MDBs.
    long limit =
        grant == Grant.ALL || !limited
            ? Long.MAX_VALUE
            : vhost.rules().limit(VhostRules.MAX_CONNECTIONS);
    if (!counted.admit(limit)) {
      throw NOT_ALLOWED.because(
          "access to vhost '%s' refused for user '%s': connection limit (%d) is reached"
              .formatted(vhostName, grant.userName(), limit));
    }
    EngineConnection connection =
        new EngineConnection(this, vhost, grant, counted, connectionsOpened.incrementAndGet(), id);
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

  /** Starts a plan for a vhost, which will create it if it is not there. */
  public VhostPlan plan(String vhostName) {
    VirtualHost vhost = vhosts.get(vhostName);
    return new VhostPlan(
        vhost != null ? vhost : new VirtualHost(vhostName, options.defaultQueueType(), services));
  }

  /**
   * Carries out plans in one atomic commit with other changes. For one caller at a time, with
   * {@link #deleteVhost}.
   */
  public CompletableFuture<Void> commit(Collection<VhostPlan> plans, Changes alongWith) {
    plans.forEach(plan -> plan.describe(alongWith));
    // A vhost or a queue must reach the journal before anything in it can.
    CompletableFuture<Void> synced = resources.journal().commit(alongWith);
    for (VhostPlan plan : plans) {
      plan.install(synced);
      vhosts.put(plan.vhost().name(), plan.vhost());
    }
    return synced.copy();
  }

  /** Ends a vhost's connections, and deletes it in one atomic commit with other changes. */
  public CompletableFuture<Void> deleteVhost(String name, Consumer<Changes> alongWith) {
    VirtualHost vhost = vhosts.remove(name);
    if (vhost == null) {
      throw NOT_FOUND.because("no vhost '" + name + "'");
    }
    end(connection -> connection.vhost == vhost, "vhost '" + name + "' is deleted");
    traffic.remove(vhost);
    return CompletableFuture.allOf(vhost.delete(alongWith), branches.dropOutside(vhosts.keySet()));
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

  public long memoryLimit() {
    return resources.memory().limit();
  }

  /** Returns why publishers must wait, or null. */
  public @Nullable String alarm() {
    return alarms.reason();
  }

  public List<ConnectionView> connections() {
    return List.copyOf(connections);
  }

  public long connectionsOpened() {
    return connectionsOpened.get();
  }

  /** Returns what all the sessions in a vhost have counted since the start. */
  public Tally traffic(VirtualHost vhost) {
    Traffic counted = traffic.get(vhost);
    return counted == null ? new Tally() : counted.total();
  }

  public @Nullable Transaction preparedBranch(BranchId id) {
    return branches.find(id);
  }

  public List<BranchStats> preparedBranches() {
    return branches.stats();
  }

  void forget(EngineConnection connection) {
    if (connections.remove(connection)) {
      connection.traffic.dismiss();
    }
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
