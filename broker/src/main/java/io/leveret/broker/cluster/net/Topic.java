package io.leveret.broker.cluster.net;

/** What one node may ask or tell another. The order is part of the cluster protocol. */
public enum Topic {
  STATUS,
  RAFT,
  ENTRIES,
  COPY,
  MANAGEMENT
}
