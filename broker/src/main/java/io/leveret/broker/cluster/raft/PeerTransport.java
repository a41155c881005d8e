package io.leveret.broker.cluster.raft;

import io.leveret.broker.cluster.net.Identity;
import io.leveret.broker.cluster.net.Peers;
import io.leveret.broker.cluster.net.Topic;
import io.microraft.RaftEndpoint;
import io.microraft.model.message.AppendEntriesRequest;
import io.microraft.model.message.RaftMessage;
import io.microraft.transport.Transport;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Carries MicroRaft's messages over the lines to the peers. For their loop. */
final class PeerTransport implements Transport {
  private static final long IDLE_NS = TimeUnit.MILLISECONDS.toNanos(50);

  private final Peers peers;
  private final Map<String, Long> lastSentNs = new HashMap<>();

  PeerTransport(Peers peers) {
    this.peers = peers;
  }

  @Override
  public void send(RaftEndpoint target, RaftMessage message) {
    String name = ((Member) target).name();
    long nowNs = System.nanoTime();
    // Each commit is announced, but under load the next entries say the same a moment later.
    boolean needless =
        message instanceof AppendEntriesRequest append
            && append.getFlowControlSequenceNumber() == 0
            && nowNs - lastSentNs.getOrDefault(name, nowNs - IDLE_NS) < IDLE_NS;
    if (!needless && isReachable(target)) {
      lastSentNs.put(name, nowNs);
      peers.tell(name, Topic.RAFT, RaftCodec.encode(message));
    }
  }

  @Override
  public boolean isReachable(RaftEndpoint target) {
    Identity reached = peers.reached(((Member) target).name());
    return reached != null && reached.folder() == ((Member) target).folder();
  }
}
