package io.leveret.broker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.broker.management.json.JsonObject;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that publish, show and move messages. */
final class MessageCommands {
  private static final int REPLAY_STEP = 5_000;

  private MessageCommands() {}

  @Command(
      name = "publish",
      description = "Publishes one persistent message. Exits with 3 if it reaches no queue.")
  static int publish(
      @Mixin Remote remote,
      @Option(
              names = {"-e", "--exchange"},
              paramLabel = "NAME",
              defaultValue = "amq.default",
              description = "Default: the one whose keys are queue names.")
          String exchange,
      @Option(
              names = {"-H", "--header"},
              paramLabel = "NAME=TEXT",
              description = "May be repeated.")
          @Nullable Map<String, String> headers,
      @Parameters(index = "0", paramLabel = "KEY", description = "The routing key.") String key,
      @Parameters(
              index = "1",
              paramLabel = "BODY",
              arity = "0..1",
              description = "Default: standard input.")
          @Nullable String body) {
    JsonObject answer =
        remote.call(
            "POST",
            remote.in("exchanges", exchange) + "/publish",
            JsonObject.of("routing_key", key)
                .put(
                    "properties",
                    JsonObject.of("delivery_mode", 2).putIfPresent("headers", headers))
                .put("payload", body == null ? Remote.read(Path.of("-")) : body.getBytes(UTF_8))
                .put("payload_encoding", "base64"));
    boolean routed = answer.flag("routed", false);
    remote.print(answer, List.of(routed ? "Published." : "The message reached no queue."));
    return routed ? 0 : Remote.ATTENTION;
  }

  @Command(name = "peek", description = "Shows a queue's ready messages, and leaves them.")
  static void peek(
      @Mixin Remote remote,
      @Parameters(paramLabel = "QUEUE", description = "Its name.") String queue,
      @Option(
              names = {"-n", "--count"},
              paramLabel = "N",
              defaultValue = "10",
              description = "Default: 10.")
          int count,
      @Option(
              names = "--search",
              paramLabel = "TEXT",
              defaultValue = "",
              description = "Text in the body, key or properties.")
          String search) {
    List<JsonObject> found = new ArrayList<>();
    for (Object offset = 0; offset != null && found.size() < count; ) {
      JsonObject page =
          remote.get(
              "%s/messages?count=%d&offset=%s&search=%s%s"
                  .formatted(
                      remote.in("queues", queue),
                      Math.min(1_000, count - found.size()),
                      offset,
                      URLEncoder.encode(search, UTF_8),
                      remote.json ? "&truncate=" + Integer.MAX_VALUE : "&truncate=200"));
      found.addAll(page.objects("items"));
      offset = page.get("next_offset");
      if (offset != null && found.size() < count) {
        remote.note("Looked at " + offset + " messages...");
      }
    }
    remote.table(
        found, "id", "routing_key", "payload_bytes", "properties.headers.x-exception", "payload");
  }

  @Command(
      name = "replay",
      description =
          "Sends dead letters back to the queues that they died in. Exits with 3 if some have none.")
  static int replay(
      @Mixin Remote remote,
      @Parameters(paramLabel = "QUEUE", description = "Where they are, such as DLQ.") String queue,
      @Option(
              names = "--to",
              paramLabel = "QUEUE",
              description = "Moves them to this queue instead.")
          @Nullable String to,
      @Option(
              names = "--id",
              paramLabel = "ID",
              description = "Only this message, as peek shows it. May be repeated.")
          @Nullable List<String> ids) {
    String path = remote.in("queues", queue);
    long total = ids != null ? ids.size() : remote.get(path).number("messages_ready");
    long moved = 0;
    long skipped = 0;
    for (boolean more = total > 0; more; ) {
      JsonObject step =
          remote.call(
              "POST",
              path + "/replay",
              JsonObject.of("destination", to)
                  .put("ids", ids)
                  .put("count", Math.min(REPLAY_STEP, total - moved - skipped)));
      moved += step.number("moved");
      skipped = step.number("skipped"); // Each step meets again those that stayed before.
      more = ids == null && step.number("moved") > 0 && moved + skipped < total;
      if (more) {
        remote.note("Moved " + moved + " of " + total + "...");
      }
    }
    remote.print(
        JsonObject.of("moved", moved).put("skipped", skipped),
        List.of(
            "Moved: "
                + moved
                + "."
                + (skipped == 0 ? "" : " Gone, or with no queue to go back to: " + skipped + ".")));
    return skipped == 0 ? 0 : Remote.ATTENTION;
  }
}
