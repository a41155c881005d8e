package io.leveret.broker.shovel;

import io.leveret.broker.access.Grant;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.session.RetryPolicy;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A shovel's definition, read from the value of RabbitMQ's parameter. */
public final class ShovelSpec {
  /** The key that names the user whose permissions it has here. Without it, it has them all. */
  public static final String RUN_AS = "run-as";

  static final long NEVER = Long.MAX_VALUE;
  static final long QUEUE_LENGTH = -1;
  private static final int MAX_PREFETCH = 65_535;
  private static final int MAX_DELAY_SECONDS = 86_400;

  final String vhost;
  final String name;
  final FieldTable definition;
  final @Nullable String runAs;
  final Side source;
  final Side destination;
  final int prefetch;
  final FieldTable consumerArguments;

  /** How many messages it moves before it deletes itself, or {@link #QUEUE_LENGTH}. */
  final long deleteAfter;

  final RetryPolicy reconnection;
  final Rewriter rewriter;

  /**
   * Reads and checks one.
   *
   * @throws IllegalArgumentException naming the key and the cause
   */
  public ShovelSpec(String vhost, String name, FieldTable definition) {
    this.vhost = vhost;
    this.name = name;
    this.definition = definition;
    Fields fields = new Fields(definition);
    runAs = fields.name(RUN_AS);
    source = Side.read("src", fields, name);
    destination = Side.read("dest", fields, name);
    if (source.queue() == null && source.exchange() == null) {
      throw new IllegalArgumentException("there must be 'src-queue' or 'src-exchange'");
    }
    if (runAs != null && uris().anyMatch(Endpoint::borrowsTrust)) {
      throw new IllegalArgumentException(
          "only an administrator's shovel may log in as guest or with the broker's certificate; give the URI another user and its password");
    }
    long asked = fields.number("src-prefetch-count", 1_000, MAX_PREFETCH);
    prefetch = asked == 0 ? MAX_PREFETCH : (int) asked;
    consumerArguments = fields.table("src-consumer-args");
    deleteAfter = deleteAfter(fields);
    long delayMs = 1_000 * fields.number("reconnect-delay", 5, MAX_DELAY_SECONDS);
    reconnection = new RetryPolicy(delayMs == 0 ? 1 : 0, delayMs, 1, delayMs);
    // The weaker modes only save time in RabbitMQ, so they are served as on-confirm too.
    fields.oneOf("ack-mode", "on-confirm", "on-publish", "no-ack");
    rewriter =
        new Rewriter(
            destination,
            fields,
            FieldTable.of(describe())
                .with("shovelled-by", "leveret")
                .with("shovel-type", "dynamic")
                .with("shovel-name", name)
                .with("shovel-vhost", vhost));
    fields.checkAllRead();
  }

  public String vhost() {
    return vhost;
  }

  public String name() {
    return name;
  }

  /** Returns the vhosts of this broker that it enters without a socket. */
  public List<String> localVhosts() {
    return uris().map(Endpoint::localVhost).filter(Objects::nonNull).toList();
  }

  /** Refuses now what would plainly be refused when it runs, given a user's grant in each vhost. */
  public void check(Function<String, Grant> grants) {
    source.check(Grant.Permission.READ, grants);
    destination.check(Grant.Permission.WRITE, grants);
  }

  /** Returns a definition as those may see it who did not write it. */
  public static FieldTable withoutLogins(FieldTable definition) {
    FieldTable shown = definition;
    for (String key : List.of("src-uri", "dest-uri")) {
      List<String> uris =
          new Fields(definition).texts(key).stream().map(Endpoint::withoutLogin).toList();
      shown = shown.with(key, definition.get(key) instanceof List ? uris : uris.get(0));
    }
    return shown;
  }

  /** Returns its URIs, without their logins, and its queues and exchanges, by their keys. */
  public Map<String, String> describe() {
    Map<String, String> shown = new LinkedHashMap<>(source.describe());
    shown.putAll(destination.describe());
    return shown;
  }

  private Stream<Endpoint> uris() {
    return Stream.concat(source.uris().stream(), destination.uris().stream());
  }

  private static long deleteAfter(Fields fields) {
    String key = "src-delete-after";
    if (fields.get(key) instanceof Number) {
      return fields.number(key, NEVER, NEVER);
    }
    return fields.oneOf(key, "never", "queue-length").equals("never") ? NEVER : QUEUE_LENGTH;
  }
}
