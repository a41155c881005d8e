package io.leveret.broker.cluster.net;

/** What a connection between two nodes carries. */
public enum Purpose {
  /** Consensus, and questions: see {@link Peers}. */
  PEER,
  /** A node's clients, to the leader. */
  RELAY
}
