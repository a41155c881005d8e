package io.leveret.broker.management;

import io.leveret.broker.cluster.Cluster;
import io.leveret.broker.management.api.Api;
import io.leveret.broker.management.api.Nodes;
import io.leveret.broker.management.definitions.StartupFile;
import io.leveret.broker.management.http.HttpListener;
import io.leveret.broker.management.http.Router;
import io.leveret.broker.management.json.Json;
import io.leveret.broker.management.metrics.NodeFacts;
import io.leveret.broker.management.peers.Front;
import io.leveret.broker.management.peers.Switchboard;
import io.leveret.broker.management.peers.Visits;
import io.leveret.broker.session.Mdb;
import io.leveret.broker.settings.Setting;
import io.leveret.broker.settings.Settings;
import io.leveret.broker.settings.StartupException;
import io.leveret.broker.store.disk.Disk;
import io.leveret.broker.tls.ServerTls;
import io.leveret.broker.transfer.BridgeView;
import io.leveret.broker.util.OwnedThreads;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The management port, and all that it serves. */
public final class Management implements AutoCloseable {
  private static final int WORKERS = 4;

  private final OwnedThreads threads = new OwnedThreads("leveret-management");
  private final ExecutorService workers = Executors.newFixedThreadPool(WORKERS, threads);
  private final NodeFacts node;
  private final HttpListener listener;
  private final @Nullable Switchboard switchboard;
  private final @Nullable Front front;

  /**
   * Makes it, with no port open.
   *
   * @param messageBytes the part of the memory budget that is for messages
   * @param desk gives that of the engine here, which in a cluster only the leader has
   */
  public Management(
      Settings settings,
      long messageBytes,
      Disk disk,
      @Nullable Cluster cluster,
      Supplier<Optional<Desk>> desk) {
    this.node =
        new NodeFacts(
            new NodeFacts.Limits(messageBytes, settings.get(Setting.DISK_FREE_LIMIT)),
            disk,
            cluster,
            () -> desk.get().map(Desk::running));
    this.switchboard = cluster == null ? null : new Switchboard(cluster);
    Nodes nodes = new Nodes(node, switchboard);
    Supplier<Optional<Visits.Host>> host = () -> desk.get().map(at -> at.host(nodes, workers));
    if (switchboard == null) {
      this.front = null;
      // The routes wait for the first request, which a test's broker may never get.
      this.listener = new HttpListener(node.name(), head -> host.get().orElseThrow().begin(head));
    } else {
      Visits.serve(switchboard, host);
      this.front = new Front(switchboard, ownRoutes(nodes), workers);
      this.listener = new HttpListener(node.name(), front::begin);
    }
  }

  /** Returns the routes that a node serves whoever leads, and if none does. */
  static Router ownRoutes(Nodes nodes) {
    Router router = new Router();
    Api.addOwn(router, nodes);
    new ConsoleFiles().addTo(router);
    return router;
  }

  /**
   * Has a cluster's node load its definitions file through the leader. It is not ready until then.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // It ends only with an answer, or with the node.
  public void loadThroughLeader(StartupFile file) {
    if (front != null) {
      node.setImporting(true);
      front
          .load(file.text())
          .thenAccept(
              answer -> {
                file.report(
                    answer.status() < 300
                        ? null
                        : Json.parseObject(answer.body(), Integer.MAX_VALUE).text("reason"));
                node.setImporting(false);
              });
    }
  }

  /** Opens the port that the settings name, and returns its address as a browser takes it. */
  public String listen(Settings settings, @Nullable ServerTls tls) {
    boolean secure = speaksTls(settings, tls != null);
    if (secure && tls == null) {
      throw new StartupException(
          "%s is true, but TLS has no certificate. Set %s or %s."
              .formatted(Setting.MANAGEMENT_TLS, Setting.TLS_CERTIFICATE, Setting.TLS_KEYSTORE));
    }
    InetSocketAddress asked =
        new InetSocketAddress(
            settings.get(Setting.MANAGEMENT_HOST), settings.get(Setting.MANAGEMENT_PORT));
    try {
      String protocol = secure ? "https" : "http";
      InetSocketAddress got = listener.listen(asked, secure ? tls : null);
      announce(protocol, got);
      return protocol
          + "://"
          + NetUtil.toSocketAddressString(got.getAddress().getHostAddress(), got.getPort());
    } catch (IOException e) {
      throw new StartupException(
          "Cannot listen for management on %s port %d: %s. Stop what is using it, or set %s or %s to another."
              .formatted(
                  asked.getHostString(),
                  asked.getPort(),
                  e.getMessage(),
                  Setting.MANAGEMENT_PORT,
                  Setting.MANAGEMENT_HOST));
    }
  }

  /** Unless told otherwise, passwords do not cross a network in the clear if they need not. */
  static boolean speaksTls(Settings settings, boolean hasCertificate) {
    return settings
        .find(Setting.MANAGEMENT_TLS)
        .map(Boolean::parseBoolean)
        .orElse(hasCertificate && !settings.get(Setting.MANAGEMENT_HOST).isLoopbackAddress());
  }

  /**
   * Notes an open port, by RabbitMQ's name for its protocol. With {@code amqp}, the broker is
   * ready.
   */
  public void announce(String protocol, InetSocketAddress address) {
    node.listeners.put(protocol, address);
  }

  /** Tells what the readiness probe does. */
  public boolean isReady() {
    return node.unready() == null;
  }

  public Set<Mdb> mdbs() {
    return node.mdbs;
  }

  public Set<BridgeView> bridges() {
    return node.bridges;
  }

  @Override
  public void close() {
    if (switchboard != null && front != null) {
      switchboard.close();
      front.close();
    }
    workers.shutdownNow();
    threads.join();
    listener.close();
  }
}
