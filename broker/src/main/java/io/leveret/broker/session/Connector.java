package io.leveret.broker.session;

/** The way to a broker, in this JVM or across a network. Thread-safe. */
public interface Connector {
  /** Connects as the connector's own user. Code in the broker's JVM has every permission. */
  Connection connect(String vhost);

  /** Connects as a user, with that user's permissions. */
  Connection connect(String vhost, String user, String password);
}
