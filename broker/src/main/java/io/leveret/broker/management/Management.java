package io.leveret.broker.management;

import io.leveret.broker.access.Logins;
import io.leveret.broker.access.Users;
import io.leveret.broker.admin.Administration;
import io.leveret.broker.engine.Engine;
import io.leveret.broker.management.api.Api;
import io.leveret.broker.management.api.Context;
import io.leveret.broker.management.http.Doorman;
import io.leveret.broker.management.http.HttpListener;
import io.leveret.broker.management.http.Router;
import io.leveret.broker.management.metrics.NodeFacts;
import io.leveret.broker.management.metrics.Sampler;
import io.leveret.broker.session.Mdb;
import io.leveret.broker.settings.Setting;
import io.leveret.broker.settings.Settings;
import io.leveret.broker.settings.StartupException;
import io.leveret.broker.shovel.Shovels;
import io.leveret.broker.store.Store;
import io.leveret.broker.tls.ServerTls;
import io.leveret.broker.transfer.BridgeView;
import io.leveret.broker.util.Timers;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The management port, and all that it serves. */
public final class Management implements AutoCloseable {
  private final Sampler sampler;
  private final NodeFacts node;
  private final Set<Mdb> mdbs = ConcurrentHashMap.newKeySet();
  private final Set<BridgeView> bridges = ConcurrentHashMap.newKeySet();
  private final HttpListener listener;

  public Management(
      Settings settings,
      Engine engine,
      Store journal,
      Timers timers,
      Users users,
      Logins logins,
      Administration administration,
      Shovels shovels) {
    this.sampler = new Sampler(engine, timers);
    this.node =
        new NodeFacts(
            System.nanoTime(), settings.get(Setting.DISK_FREE_LIMIT), new ConcurrentHashMap<>());
    Router router = new Router();
    Doorman doorman = new Doorman(users, logins);
    doorman.addTo(router);
    Api.addTo(
        router,
        new Context(
            engine,
            journal,
            users,
            administration,
            sampler,
            node,
            mdbs,
            bridges,
            shovels,
            settings.get(Setting.AMQP_MAX_FRAME)));
    new ConsoleFiles().addTo(router);
    this.listener = new HttpListener(router, doorman);
  }

  /** Opens the port that the settings name, and returns its address as a browser takes it. */
  public String listen(Settings settings, @Nullable ServerTls tls) {
    boolean secure = settings.get(Setting.MANAGEMENT_TLS).equals("true");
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

  /**
   * Notes an open port, by RabbitMQ's name for its protocol. With {@code amqp}, the broker is
   * ready.
   */
  public void announce(String protocol, InetSocketAddress address) {
    node.listeners().put(protocol, address);
  }

  public Set<Mdb> mdbs() {
    return mdbs;
  }

  public Set<BridgeView> bridges() {
    return bridges;
  }

  @Override
  public void close() {
    sampler.close();
    listener.close();
  }
}
