package io.leveret.broker.amqp;

import io.leveret.broker.session.Connection;
import java.net.InetAddress;

/** How the listener lets a client in. Its methods run on an event loop, and refuse by throwing. */
public interface Gate {
  /** A client that has logged in. */
  interface Login {
    Connection open(String vhost);
  }

  Login logIn(String user, String password, InetAddress from);
}
