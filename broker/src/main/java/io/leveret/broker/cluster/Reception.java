package io.leveret.broker.cluster;

import io.leveret.broker.cluster.net.Identity;
import io.leveret.broker.cluster.net.Line;
import io.leveret.broker.cluster.net.Network;
import io.leveret.broker.cluster.net.Peers;
import io.leveret.broker.cluster.net.Purpose;
import io.leveret.broker.cluster.relay.downlink.Downlinks;
import org.jspecify.annotations.Nullable;

/** Decides on the nodes that call with the right secret, and passes their lines on. */
record Reception(Network network, Peers peers, Node node) implements Network.Reception {
  /** A node that has been restarted finds its earlier run at least this quiet, or gone. */
  private static final long STILL_THERE_MS = 1_500;

  @Override
  public @Nullable String objectionTo(Identity caller) {
    Identity self = network.self();
    Identity namesake =
        caller.name().equals(self.name()) ? self : peers.caller(caller.name(), STILL_THERE_MS);
    if (caller.cluster() != self.cluster()
        && caller.cluster() != Identity.NO_CLUSTER
        && self.cluster() != Identity.NO_CLUSTER) {
      return "the two nodes' data folders belong to different clusters";
    } else if (namesake != null && namesake.run() != caller.run()) {
      return "its name is taken by the running " + namesake;
    } else if (node.gossip.hasLostData(caller)) {
      return "its data folder is older than it was, so its votes cannot be trusted; start it on an empty one";
    }
    return null;
  }

  @Override
  public void receive(Line line, Purpose purpose) {
    Downlinks links = node.serving().map(Reign::downlinks).orElse(null);
    if (purpose == Purpose.PEER) {
      peers.receive(line);
    } else if (links != null) {
      links.receive(line);
    } else {
      line.close();
    }
  }
}
