package io.leveret.broker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.broker.management.json.Json;
import io.leveret.broker.management.json.JsonObject;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "shovels", description = "Lists, sets, restarts and deletes shovels.")
final class ShovelCommands {
  @Command(description = "Lists the shovels, with their state.")
  void list(@Mixin Remote remote) {
    remote.table(
        remote.get(remote.all("shovels")).objects("items"),
        "vhost",
        "name",
        "src_uri",
        "dest_uri",
        "state",
        "forwarded",
        "reason");
  }

  @Command(description = "Creates or replaces a shovel.")
  void set(
      @Mixin Remote remote,
      @Parameters(index = "0", paramLabel = "NAME") String name,
      @Parameters(
              index = "1",
              paramLabel = "DEFINITION",
              description =
                  "RabbitMQ's JSON, or a file of it, which keeps passwords off the command line.")
          String definition) {
    byte[] json =
        definition.strip().startsWith("{")
            ? definition.getBytes(UTF_8)
            : Remote.read(Path.of(definition));
    remote.change(
        "PUT",
        "/parameters" + remote.in("shovel", name),
        JsonObject.of("value", Json.parseObject(json, Integer.MAX_VALUE)));
  }

  @Command(description = "Has a shovel connect anew.")
  void restart(@Mixin Remote remote, @Parameters(paramLabel = "NAME") String name) {
    remote.change("DELETE", "/shovels" + remote.in("vhost", name) + "/restart", new JsonObject());
  }

  @Command(description = "Stops and deletes a shovel.")
  void delete(@Mixin Remote remote, @Parameters(paramLabel = "NAME") String name) {
    remote.change("DELETE", "/parameters" + remote.in("shovel", name), new JsonObject());
  }
}
