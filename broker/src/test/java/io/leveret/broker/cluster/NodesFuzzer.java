package io.leveret.broker.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.broker.cluster.raft.Member;
import io.leveret.broker.cluster.raft.Membership;
import io.leveret.broker.cluster.raft.RaftLog;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.MalformedDataException;
import io.leveret.broker.settings.Setting;
import io.leveret.broker.settings.Settings;
import io.leveret.broker.settings.StartupException;
import java.util.List;
import java.util.Map;

/** Takes any bytes as a node's status, and as the list of nodes, which must fit into statuses. */
public final class NodesFuzzer {
  private NodesFuzzer() {}

  static List<byte[]> samples() {
    Member a = new Member("a", 1, "127.0.0.1:1");
    Membership members = new Membership(1, List.of(a), List.of(a));
    return List.of(
        new Status(a, "", new RaftLog.Origin(1, a), false, members, 1, 1, 1, 1, false, "full")
            .encode()
            .toBytes(),
        "a=10.0.0.1:7001, b = [::1]:7002,c=node.example:7003".getBytes(UTF_8),
        ("a=" + "\u00e9".repeat(130) + ":7001").getBytes(UTF_8));
  }

  public static void fuzzerTestOneInput(byte[] data) {
    try {
      Status.read(new Decoder(data));
    } catch (MalformedDataException refused) {
      // As it should be.
    }
    try {
      Settings.load(Map.of("cluster.nodes", new String(data, UTF_8)))
          .find(Setting.CLUSTER_NODES)
          .orElse(Map.of())
          .forEach((name, address) -> new Member(name, 1, address).writeTo(new Encoder()));
    } catch (StartupException refused) {
      // As it should be.
    }
  }
}
