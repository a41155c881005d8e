package io.leveret.broker.amqp;

import io.leveret.broker.session.Connection;
import java.net.InetAddress;
import java.util.concurrent.CompletableFuture;

/** How the listener lets a client in. Its methods run on an event loop, and do not block. */
public interface Gate {
  /** Gives a pass, or fails with the refusal. It is cancelled if the client goes first. */
  CompletableFuture<Pass> logIn(String user, String password, InetAddress from);

  /** Does the same for the user whom a verified certificate names. */
  CompletableFuture<Pass> logInCertified(String user, InetAddress from);

  /** A client that has logged in. */
  interface Pass {
    /** Opens a vhost. It may throw the refusal, or fail with it. */
    CompletableFuture<Connection> open(String vhost);
  }
}
