package io.leveret.broker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.broker.management.json.Json;
import io.leveret.broker.management.json.JsonObject;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands for users, vhosts, permissions and policies. */
final class AdminCommands {
  private AdminCommands() {}

  @Command(name = "users", description = "Lists, sets and deletes users.")
  static final class UserCommands {
    @Command(description = "Lists the users.")
    void list(@Mixin Remote remote) {
      remote.table(remote.get("/users").objects("items"), "name", "tags");
    }

    @Command(description = "Creates a user, or changes what is given.")
    void set(
        @Mixin Remote remote,
        @Parameters(paramLabel = "NAME") String name,
        @Option(
                names = "--new-password",
                interactive = true,
                description = "Asks for its password, or reads it from standard input.")
            @Nullable String password,
        @Option(
                names = "--tags",
                paramLabel = "TAGS",
                description = "Such as administrator, or monitoring,policymaker.")
            @Nullable String tags) {
      remote.change(
          "PUT", Remote.path("users", name), JsonObject.of("password", password).put("tags", tags));
    }

    @Command(description = "Deletes a user, and closes its connections.")
    void delete(@Mixin Remote remote, @Parameters(paramLabel = "NAME") String name) {
      remote.change("DELETE", Remote.path("users", name), new JsonObject());
    }
  }

  @Command(name = "vhosts", description = "Lists, sets and deletes vhosts.")
  static final class VhostCommands {
    @Command(description = "Lists the vhosts.")
    void list(@Mixin Remote remote) {
      remote.table(
          remote.get("/vhosts").objects("items"),
          "name",
          "default_queue_type",
          "messages",
          "description");
    }

    @Command(description = "Creates a vhost, or changes what is given.")
    void set(
        @Mixin Remote remote,
        @Parameters(paramLabel = "NAME") String name,
        @Option(names = "--description", paramLabel = "TEXT") @Nullable String description,
        @Option(
                names = "--default-queue-type",
                paramLabel = "TYPE",
                description = "classic, quorum or stream.")
            @Nullable String type) {
      remote.change(
          "PUT",
          Remote.path("vhosts", name),
          JsonObject.of("description", description).put("default_queue_type", type));
    }

    @Command(description = "Deletes a vhost with all its messages.")
    void delete(@Mixin Remote remote, @Parameters(paramLabel = "NAME") String name) {
      remote.change("DELETE", Remote.path("vhosts", name), new JsonObject());
    }
  }

  @Command(name = "permissions", description = "Lists, sets and deletes permissions.")
  static final class PermissionCommands {
    @Command(description = "Lists the permissions.")
    void list(@Mixin Remote remote) {
      remote.table(
          remote
              .get(
                  remote.vhost == null
                      ? "/permissions"
                      : Remote.path("vhosts", remote.vhost, "permissions"))
              .objects("items"),
          "vhost",
          "user",
          "configure",
          "write",
          "read");
    }

    @Command(
        description =
            "Lets a user into a vhost, with three regular expressions for the names that it may use.")
    void set(
        @Mixin Remote remote,
        @Parameters(index = "0", paramLabel = "USER") String user,
        @Parameters(index = "1", paramLabel = "CONFIGURE") String configure,
        @Parameters(index = "2", paramLabel = "WRITE") String write,
        @Parameters(index = "3", paramLabel = "READ") String read) {
      remote.change(
          "PUT",
          remote.in("permissions", user),
          JsonObject.of("configure", configure).put("write", write).put("read", read));
    }

    @Command(description = "Shuts a user out of a vhost.")
    void delete(@Mixin Remote remote, @Parameters(paramLabel = "USER") String user) {
      remote.change("DELETE", remote.in("permissions", user), new JsonObject());
    }
  }

  @Command(name = "policies", description = "Lists, sets and deletes policies.")
  static final class PolicyCommands {
    @Command(description = "Lists the policies.")
    void list(@Mixin Remote remote) {
      remote.table(
          remote.get(remote.all("policies")).objects("items"),
          "vhost",
          "name",
          "pattern",
          "apply-to",
          "priority",
          "definition");
    }

    @Command(description = "Creates or replaces a policy.")
    void set(
        @Mixin Remote remote,
        @Parameters(index = "0", paramLabel = "NAME") String name,
        @Parameters(index = "1", paramLabel = "PATTERN") String pattern,
        @Parameters(
                index = "2",
                paramLabel = "DEFINITION",
                description = "Such as {\"max-length\":1000}.")
            String definition,
        @Option(names = "--apply-to", paramLabel = "KIND", defaultValue = "all") String applyTo,
        @Option(names = "--priority", paramLabel = "N", defaultValue = "0") int priority) {
      remote.change(
          "PUT",
          remote.in("policies", name),
          JsonObject.of("pattern", pattern)
              .put("definition", Json.parseObject(definition.getBytes(UTF_8), Integer.MAX_VALUE))
              .put("apply-to", applyTo)
              .put("priority", priority));
    }

    @Command(description = "Deletes a policy.")
    void delete(@Mixin Remote remote, @Parameters(paramLabel = "NAME") String name) {
      remote.change("DELETE", remote.in("policies", name), new JsonObject());
    }
  }
}
