package io.leveret.bench.faults.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.List;

/** A network namespace for each node, joined by a bridge in that of this process. */
public final class Network {
  public static final List<Integer> NODES = List.of(1, 2, 3);

  public Network() throws IOException {
    if (!output("ip address show up").isEmpty()) {
      throw new IOException("this is not a new network namespace: use bench/faults/run");
    }
    output("ip link set lo up");
    output("ip link add name hub up type bridge");
    output("ip address add " + address(100) + "/24 dev hub");
    for (int node : NODES) {
      output("ip netns add n" + node);
      output(
          "ip link add name v%d up master hub type veth peer name eth0 netns n%<d".formatted(node));
      output(inside(node, "ip address add " + address(node) + "/24 dev eth0"));
      output(inside(node, "ip link set eth0 up"));
      output(inside(node, "ip link set lo up"));
      output(inside(node, "nft add table ip cuts"));
      output(inside(node, "nft add chain ip cuts input { type filter hook input priority 0 ; }"));
    }
  }

  /** Returns a node's address, in the range that is set aside for network tests. */
  public static String address(int node) {
    return "198.18.0." + node;
  }

  public static List<Integer> allBut(int node) {
    return NODES.stream().filter(other -> other != node).toList();
  }

  /** Silently drops all that two nodes send each other. Clients still reach both. */
  public void cut(int one, int other) throws IOException {
    output(inside(one, "nft add rule ip cuts input ip saddr " + address(other) + " drop"));
    output(inside(other, "nft add rule ip cuts input ip saddr " + address(one) + " drop"));
  }

  public void heal() throws IOException {
    for (int node : NODES) {
      output(inside(node, "nft flush chain ip cuts input"));
    }
  }

  static String inside(int node, String command) {
    return "nsenter --net=/run/netns/n" + node + " " + command;
  }

  /** Runs a command whose words hold no spaces. */
  static String output(String command) throws IOException {
    Process process = new ProcessBuilder(command.split(" ", -1)).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException(command + ": " + output);
    }
    return output;
  }
}
