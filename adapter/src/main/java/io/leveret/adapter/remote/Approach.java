package io.leveret.adapter.remote;

import io.leveret.broker.session.Connector;
import io.leveret.jms.link.Login;

/** The way to a broker that may be away. It logs each outage once. Thread-safe. */
interface Approach extends Connector {
  /** Returns the vhost of logins that name none. */
  String vhost();

  /** Tells whether the broker can be used now. */
  boolean answers() throws InterruptedException;

  /** Tells whether the log says, or is about to, why a login has no connection. */
  boolean keepsOut(Login login);

  default void close() {}
}
