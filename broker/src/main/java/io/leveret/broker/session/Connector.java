package io.leveret.broker.session;

/** The way in for code in the broker's own JVM. Thread-safe. */
public interface Connector {
  /** Connects with every permission: code in this JVM could read the data folder anyway. */
  Connection connect(String vhost);

  /** Connects as a user, with that user's permissions. */
  Connection connect(String vhost, String user, String password);
}
