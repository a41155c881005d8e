package io.leveret.broker.cli;

import io.leveret.broker.management.json.JsonObject;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "nodes", description = "Lists and removes the nodes of a cluster.")
final class NodeCommands {
  @Command(
      description =
          "Lists the nodes, with the leader and their lag. Exits with 3 if a member is down or in trouble, or none leads.")
  int list(@Mixin Remote remote) {
    List<JsonObject> nodes = remote.get("/nodes").objects("items");
    remote.table(nodes, "name", "cluster_address", "role", "running", "lag", "trouble");
    List<String> roles = nodes.stream().map(node -> node.text("role", "single")).toList();
    boolean led = roles.contains("leader") || roles.contains("single");
    if (!led) {
      remote.note("This node reaches no leader.");
    }
    return led && nodes.stream().noneMatch(NodeCommands::needsAttention) ? 0 : Remote.ATTENTION;
  }

  private static boolean needsAttention(JsonObject node) {
    return !node.text("role", "").equals("outside")
        && (!node.flag("running", false) || node.has("trouble"));
  }

  @Command(description = "Takes a node out of the cluster for good. Stop it first.")
  void remove(@Mixin Remote remote, @Parameters(paramLabel = "NAME") String name) {
    remote.change("DELETE", Remote.path("nodes", name), new JsonObject());
  }
}
