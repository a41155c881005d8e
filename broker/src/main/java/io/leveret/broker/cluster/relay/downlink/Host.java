package io.leveret.broker.cluster.relay.downlink;

import io.leveret.broker.engine.Engine;
import io.leveret.broker.session.Connection;
import java.net.InetAddress;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The engine of one leadership, with the accounts in front of it. Thread-safe. */
public interface Host {
  /** Checks a login: by password, or with none by a certificate that the node has verified. */
  CompletableFuture<?> checkLogin(String user, @Nullable String password, InetAddress from);

  /**
   * Opens a connection as {@link Engine#connect(String, Grant, String)} does.
   *
   * @param user null for the server's own code
   */
  Connection connect(String vhost, @Nullable String user, String id);

  Engine engine();

  /** Returns the node in the id of a connection that was opened here for one. */
  static Optional<String> nodeOf(String id) {
    int end = id.indexOf('/');
    return end < 0 ? Optional.empty() : Optional.of(id.substring(0, end));
  }
}
