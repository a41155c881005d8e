package io.leveret.broker.amqp;

import io.leveret.broker.access.Account;
import io.leveret.broker.session.Connection;
import java.net.InetAddress;
import java.util.concurrent.CompletableFuture;

/** How the listener lets a client in. Its methods run on an event loop, and do not block. */
public interface Gate {
  /** Gives the account, or fails with the refusal. It is cancelled if the client goes first. */
  CompletableFuture<Account> logIn(String user, String password, InetAddress from);

  /** Does the same for the user whom a verified certificate names. */
  CompletableFuture<Account> logInCertified(String user, InetAddress from);

  /** Opens a vhost for a client that has logged in, or throws the refusal. */
  Connection open(Account account, String vhost);
}
