package io.leveret.broker;

import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;

import io.leveret.broker.admin.Administration;
import io.leveret.broker.amqp.AmqpListener;
import io.leveret.broker.amqp.AmqpOptions;
import io.leveret.broker.amqp.Gate;
import io.leveret.broker.cluster.Cluster;
import io.leveret.broker.cluster.ClusterOptions;
import io.leveret.broker.management.Management;
import io.leveret.broker.management.definitions.StartupFile;
import io.leveret.broker.session.Connector;
import io.leveret.broker.session.Mdb;
import io.leveret.broker.settings.Setting;
import io.leveret.broker.settings.Settings;
import io.leveret.broker.settings.StartupException;
import io.leveret.broker.store.Journal;
import io.leveret.broker.store.JournalOptions;
import io.leveret.broker.store.UnreadableJournalException;
import io.leveret.broker.store.disk.Disk;
import io.leveret.broker.store.disk.FolderInUseException;
import io.leveret.broker.store.disk.LocalDisk;
import io.leveret.broker.tls.ServerTls;
import io.leveret.broker.transfer.BridgeView;
import io.leveret.broker.util.OwnedThreads;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A running broker, inside the caller's JVM.
 *
 * <pre>{@code
 * try (Broker broker = Broker.start(Map.of("management.port", "0", "amqp.port", "0", "data.dir", "orders-data"))) {
 *   connectTo(broker.amqpAddress());
 * }
 * }</pre>
 */
public final class Broker implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(Broker.class.getName());

  /** The index takes this fraction of the memory budget, and messages the rest. */
  private static final int INDEX_SHARE = 8;

  private final Deque<AutoCloseable> parts;
  private final Connector connector;
  private final @Nullable Cluster cluster;
  private final Supplier<Optional<Core>> core;
  private final @Nullable Management management;
  private final String managementUri;
  private final InetSocketAddress amqpAddress;
  private final @Nullable InetSocketAddress amqpTlsAddress;

  private Broker(Settings settings, Deque<AutoCloseable> parts) throws IOException {
    this.parts = parts;
    ServerTls tls = ServerTls.from(settings).orElse(null);
    Optional<StartupFile> definitions = StartupFile.from(settings);
    Optional<ClusterOptions> clustered = ClusterOptions.from(settings, tls);
    Disk disk = LocalDisk.open(settings.get(Setting.DATA_DIR));
    parts.push(disk);
    long budget = settings.get(Setting.MEMORY_BUDGET);
    JournalOptions journalOptions =
        new JournalOptions(
            JournalOptions.DEFAULT_SEGMENT_BYTES,
            budget / INDEX_SHARE,
            settings.get(Setting.DISK_FREE_LIMIT),
            new SecureRandom());
    long engineBytes = budget - budget / INDEX_SHARE;
    boolean usersFollow = definitions.filter(file -> file.definitions().hasUsers()).isPresent();
    Gate gate;
    AutoCloseable connections;
    if (clustered.isPresent()) {
      Cluster joined =
          new Cluster(
              clustered.get(),
              disk,
              journalOptions,
              (store, first) -> {
                Core core = new Core(settings, store, engineBytes, usersFollow);
                try {
                  if (first && settings.find(Setting.DEFAULT_QUEUE_TYPE).isEmpty()) {
                    core.preferQuorumQueues();
                  }
                  definitions
                      .filter(file -> first)
                      .ifPresent(file -> file.applyTo(core.administration));
                  core.start();
                  return core;
                } catch (RuntimeException e) {
                  core.close();
                  throw e;
                }
              },
              parts::push);
      this.cluster = joined;
      this.core = () -> joined.office().map(Core.class::cast);
      this.connector = joined.doorway();
      this.management = null;
      gate = joined.doorway();
      connections = joined::endConnections;
    } else {
      Journal journal = new Journal(disk, journalOptions);
      parts.push(journal);
      Core only = new Core(settings, journal, engineBytes, usersFollow);
      parts.push(only);
      journal.start();
      definitions.ifPresent(file -> file.applyTo(only.administration));
      this.cluster = null;
      this.core = () -> Optional.of(only);
      this.connector = only.entrance;
      this.management =
          new Management(
              settings,
              only.engine,
              journal,
              only.timers,
              only.users,
              only.logins,
              only.administration,
              only.shovels);
      gate = only.entrance;
      connections = only::endConnections;
    }
    AmqpListener listener = new AmqpListener(amqpOptions(settings));
    parts.push(listener);
    parts.push(connections);
    if (management != null) {
      parts.push(management);
    }
    this.amqpAddress = listen(settings, Setting.AMQP_HOST, Setting.AMQP_PORT, listener, gate, null);
    this.amqpTlsAddress =
        tls == null
            ? null
            : listen(settings, Setting.AMQP_TLS_HOST, Setting.AMQP_TLS_PORT, listener, gate, tls);
    this.managementUri = management == null ? "" : management.listen(settings, tls);
    if (management != null) {
      Management serving = management;
      amqpTlsAddress().ifPresent(address -> serving.announce("amqp/ssl", address));
      core.get().orElseThrow().start();
      serving.announce("amqp", amqpAddress);
    }
    LOG.log(
        INFO,
        "Leveret listens on "
            + amqpUri()
            + amqpTlsAddress().map(at -> " and " + uri("amqps", at)).orElse("")
            + ", with its console on "
            + managementUri
            + " and its data in "
            + settings.get(Setting.DATA_DIR));
  }

  /**
   * Starts a broker with these settings, by key, over those of the system properties and the
   * environment.
   *
   * @throws StartupException if it cannot; nothing is then left running
   */
  public static Broker start(Map<String, String> settings) {
    return start(Settings.load(settings));
  }

  /**
   * Starts a broker.
   *
   * @throws StartupException if it cannot; nothing is then left running
   */
  public static Broker start(Settings settings) {
    return OwnedThreads.call(
        "leveret-start",
        () -> {
          Deque<AutoCloseable> parts = new ArrayDeque<>();
          try {
            return new Broker(settings, parts);
          } catch (IOException e) {
            closeAll(parts);
            throw cannotUse(settings.get(Setting.DATA_DIR), e);
          } catch (RuntimeException | Error e) {
            closeAll(parts);
            throw e;
          }
        });
  }

  /** Returns the address that AMQP listens on, with the port that it really got. */
  public InetSocketAddress amqpAddress() {
    return amqpAddress;
  }

  /** Returns that address as clients write it, such as {@code amqp://127.0.0.1:5672}. */
  public String amqpUri() {
    return uri("amqp", amqpAddress);
  }

  /** Returns the address of AMQP over TLS, if that is set up. */
  public Optional<InetSocketAddress> amqpTlsAddress() {
    return Optional.ofNullable(amqpTlsAddress);
  }

  /**
   * Returns the address of the console and the HTTP API, such as {@code http://127.0.0.1:15672}.
   */
  public String managementUri() {
    return managementUri;
  }

  /** Returns the MDBs that operators see. The adapter adds and removes them. */
  public Set<Mdb> mdbs() {
    return management == null ? new HashSet<>() : management.mdbs();
  }

  /** Returns the bridges that operators see. The adapter adds them. */
  public Set<BridgeView> bridges() {
    return management == null ? new HashSet<>() : management.bridges();
  }

  /** Returns the way in for code in this JVM, which needs no socket. */
  public Connector connector() {
    return connector;
  }

  /** Returns this node's part in its cluster, if it is in one. */
  public Optional<Cluster> cluster() {
    return Optional.ofNullable(cluster);
  }

  /**
   * Returns the way to list and change vhosts, users and permissions.
   *
   * @throws IllegalStateException on a cluster's node that does not lead; the HTTP API works there
   */
  public Administration administration() {
    return core.get()
        .orElseThrow(() -> new IllegalStateException("This node does not lead its cluster"))
        .administration;
  }

  /**
   * Closes connections, syncs the journal, and frees the port, the data folder and every thread.
   */
  @Override
  public synchronized void close() {
    OwnedThreads.run("leveret-stop", () -> closeAll(parts));
  }

  private static void closeAll(Deque<AutoCloseable> parts) {
    while (!parts.isEmpty()) {
      try {
        parts.pop().close();
      } catch (Exception e) {
        LOG.log(WARNING, "A part of the broker did not stop cleanly", e);
      }
    }
  }

  private static String uri(String scheme, InetSocketAddress address) {
    return scheme
        + "://"
        + NetUtil.toSocketAddressString(address.getAddress().getHostAddress(), address.getPort());
  }

  private static InetSocketAddress listen(
      Settings settings,
      Setting<InetAddress> host,
      Setting<Integer> port,
      AmqpListener listener,
      Gate gate,
      @Nullable ServerTls tls) {
    InetSocketAddress address =
        new InetSocketAddress(
            settings.find(host).orElse(settings.get(Setting.AMQP_HOST)), settings.get(port));
    try {
      return listener.listen(address, gate, tls);
    } catch (IOException e) {
      throw new StartupException(
          "Cannot listen for AMQP on %s port %d: %s. Stop what is using it, or set %s or %s to another."
              .formatted(address.getHostString(), address.getPort(), e.getMessage(), port, host));
    }
  }

  private static StartupException cannotUse(Path folder, IOException failure) {
    if (failure instanceof UnreadableJournalException) {
      return new StartupException(String.valueOf(failure.getMessage()));
    } else if (failure instanceof FolderInUseException) {
      return new StartupException(
          "The data folder %s is locked by %s. Stop that one, or set %s to another folder."
              .formatted(folder, failure.getMessage(), Setting.DATA_DIR));
    }
    return new StartupException(
        "Cannot use the data folder %s (%s). Make it a folder that this user can write to, or set %s to another."
            .formatted(folder, failure, Setting.DATA_DIR),
        failure);
  }

  private static AmqpOptions amqpOptions(Settings settings) {
    return new AmqpOptions(
        settings.get(Setting.AMQP_MAX_CONNECTIONS),
        settings.get(Setting.AMQP_MAX_CHANNELS),
        settings.get(Setting.AMQP_MAX_FRAME).intValue(),
        settings.get(Setting.AMQP_HEARTBEAT),
        settings.get(Setting.AMQP_HANDSHAKE_TIMEOUT).toMillis(),
        settings.get(Setting.MAX_MESSAGE_SIZE),
        settings.get(Setting.CONSUMER_TIMEOUT).toMillis());
  }
}
