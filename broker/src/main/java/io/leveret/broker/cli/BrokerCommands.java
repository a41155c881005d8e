package io.leveret.broker.cli;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import io.leveret.broker.management.json.Json;
import io.leveret.broker.management.json.JsonObject;
import io.leveret.broker.store.disk.LocalDisk;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The commands that show the broker, and that move its definitions. */
final class BrokerCommands {
  /** What can be listed, with the columns of its table. */
  enum Kind {
    QUEUES("vhost name type messages_ready messages_unacknowledged consumers policy"),
    EXCHANGES("vhost name type durable policy"),
    BINDINGS("vhost source destination_type destination routing_key arguments"),
    CONNECTIONS("name vhost user channels state state_reason"),
    CHANNELS("name vhost user consumer_count messages_unacknowledged"),
    CONSUMERS("queue.vhost queue.name consumer_tag channel_details.name prefetch_count"),
    MDBS("vhost name queue state messages_ready"),
    BRIDGES("vhost name from to state forwarded state_reason"),
    TRANSACTIONS("name vhost sends receives");

    final String columns;

    Kind(String columns) {
      this.columns = columns;
    }
  }

  private BrokerCommands() {}

  @Command(
      name = "status",
      description = "Shows the broker's totals, and exits with 3 during an alarm.")
  static int status(@Mixin Remote remote) {
    JsonObject overview = remote.get("/overview");
    remote.print(
        overview,
        List.of(
            "%s is %s.".formatted(overview.get("node"), overview.text("alarm", "running"))
                + (overview.has("leader") ? " The leader is " + overview.get("leader") + "." : ""),
            "Queues: %s. Connections: %s. Consumers: %s."
                .formatted(
                    overview.at("object_totals.queues"),
                    overview.at("object_totals.connections"),
                    overview.at("object_totals.consumers")),
            "Messages ready: %s. Unacked: %s."
                .formatted(
                    overview.at("queue_totals.messages_ready"),
                    overview.at("queue_totals.messages_unacknowledged")),
            "Published: %s/s. Delivered: %s/s."
                .formatted(
                    overview.at("message_stats.publish_details.rate"),
                    overview.at("message_stats.deliver_get_details.rate"))));
    return overview.has("alarm") ? Remote.ATTENTION : 0;
  }

  @Command(name = "list", description = "Lists queues, exchanges, connections and more.")
  static void list(
      @Mixin Remote remote,
      @Parameters(
              paramLabel = "KIND",
              description =
                  "queues, exchanges, bindings, connections, channels, consumers, mdbs, bridges or transactions.")
          Kind kind) {
    String name = kind.name().toLowerCase(Locale.ROOT);
    boolean byVhost =
        kind != Kind.CONNECTIONS && kind != Kind.CHANNELS && kind != Kind.TRANSACTIONS;
    boolean byNode =
        Set.of(Kind.CONNECTIONS, Kind.CHANNELS, Kind.MDBS, Kind.BRIDGES).contains(kind)
            && remote.get("/whoami").has("node");
    remote.table(
        remote.get(byVhost ? remote.all(name) : Remote.path(name)).objects("items").stream()
            .filter(row -> byVhost || remote.vhost == null || remote.vhost.equals(row.get("vhost")))
            .toList(),
        ((byNode ? "node " : "") + kind.columns).split(" ", -1));
  }

  @Command(
      name = "import",
      description =
          "Loads a definitions file, whole or not at all. Exits with 3 if parts are not supported.")
  static int load(
      @Mixin Remote remote,
      @Parameters(paramLabel = "FILE", description = "Or - for standard input.") Path file) {
    byte[] text = Remote.read(file);
    remote.note("Importing " + text.length + " bytes...");
    List<String> left = remote.call("POST", remote.all("definitions"), text).words("not_supported");
    remote.print(
        JsonObject.of("not_supported", left),
        Stream.concat(Stream.of("Imported."), left.stream().map(what -> "Not supported: " + what))
            .toList());
    return left.isEmpty() ? 0 : Remote.ATTENTION;
  }

  @Command(name = "export", description = "Writes the definitions, with the hashes of passwords.")
  static void export(
      @Mixin Remote remote,
      @Parameters(paramLabel = "FILE", arity = "0..1", description = "Default: standard output.")
          @Nullable Path file) {
    JsonObject definitions = remote.get(remote.all("definitions"));
    if (file == null) {
      remote.print(definitions, List.of(Json.ascii(definitions)));
      return;
    }
    try (OutputStream out =
        Channels.newOutputStream(LocalDisk.openPrivate(file, CREATE, WRITE, TRUNCATE_EXISTING))) {
      out.write(Json.write(definitions));
    } catch (IOException e) {
      throw new Remote.Failure(1, "Cannot write " + file + ": " + e);
    }
    remote.print(JsonObject.of("file", file), List.of("Exported to " + file + "."));
  }
}
