package io.leveret.broker.remote;

import io.leveret.broker.session.Connection;
import io.leveret.broker.session.Connector;
import java.net.Socket;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Connects to the first broker that answers, out of a list of addresses. Thread-safe. */
public final class RemoteConnector implements Connector {
  final List<BrokerUri> addresses;
  final @Nullable SSLContext tls;
  private final Map<String, String> options = new HashMap<>();
  private final List<Socket> sockets = new ArrayList<>();
  private boolean aborted;

  public RemoteConnector(String addresses) {
    this(addresses, null);
  }

  /**
   * Takes addresses with commas between them. A login, a vhost or an option on any one applies to
   * all.
   *
   * @param tls the keys and authorities for {@code amqps://}, or null for the JVM's own
   * @throws IllegalArgumentException if an address is malformed, or contradicts another
   */
  public RemoteConnector(String addresses, @Nullable SSLContext tls) {
    this(addresses, tls, Map.of());
  }

  /** Takes other defaults too, for the options that no address gives. */
  public RemoteConnector(String addresses, @Nullable SSLContext tls, Map<String, String> defaults) {
    this.addresses = BrokerUri.parseAll(addresses);
    this.tls = tls;
    for (BrokerUri address : this.addresses) {
      address.options().forEach(this::set);
      set("user", address.user());
      set("password", address.password());
      set("vhost", address.vhost());
    }
    defaults.forEach(options::putIfAbsent);
  }

  /** Returns itself, or throws an {@link IllegalArgumentException} if an address has no TLS. */
  public RemoteConnector requireTls() {
    for (BrokerUri address : addresses) {
      if (!address.tls()) {
        throw new IllegalArgumentException(
            address + " would send the login in the clear: write amqps://");
      }
    }
    return this;
  }

  /** Returns the vhost that the addresses name, or else {@code /}. */
  public String vhost() {
    return option("vhost", "/");
  }

  /** Returns the user whose password it gives, or null if it logs in by certificate. */
  public @Nullable String user() {
    return option("auth_mechanism", "plain").equals("external") ? null : option("user", "guest");
  }

  /** Connects as the user that the addresses name, or else as {@code guest}. */
  @Override
  public Connection connect(String vhost) {
    return connect(
        vhost,
        option("user", "guest"),
        option("password", options.containsKey("user") ? "" : "guest"));
  }

  @Override
  public Connection connect(String vhost, String user, String password) {
    return RemoteConnection.open(this, new Dialer(this, vhost, user, password));
  }

  /**
   * Closes all its sockets with no goodbye, now and from now on. That ends every wait for a broker
   * that does not read or answer.
   */
  public synchronized void abort() {
    aborted = true;
    sockets.forEach(Wire::closeQuietly);
  }

  synchronized Socket newSocket() {
    Socket socket = new Socket();
    sockets.removeIf(Socket::isClosed);
    sockets.add(socket);
    if (aborted) {
      Wire.closeQuietly(socket);
    }
    return socket;
  }

  String option(String name, String absent) {
    return options.getOrDefault(name, absent);
  }

  long option(String name, long absent) {
    return Long.parseLong(option(name, Long.toString(absent)));
  }

  boolean option(String name, boolean absent) {
    return Boolean.parseBoolean(option(name, Boolean.toString(absent)));
  }

  private void set(String name, String value) {
    if (!value.isEmpty() && !options.computeIfAbsent(name, first -> value).equals(value)) {
      throw new IllegalArgumentException("The broker's addresses differ in their " + name);
    }
  }

  @Override
  public String toString() {
    return addresses.stream().map(BrokerUri::toString).collect(Collectors.joining(","));
  }
}
