package io.leveret.broker.management.definitions;

import static java.lang.System.Logger.Level.WARNING;

import io.leveret.broker.admin.Administration;
import io.leveret.broker.admin.Edit;
import io.leveret.broker.engine.policy.Policy;
import io.leveret.broker.management.json.Json;
import io.leveret.broker.management.json.JsonObject;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.ReplyCode;
import io.leveret.broker.shovel.ShovelSpec;
import io.leveret.broker.shovel.UnsupportedShovelException;
import io.leveret.broker.util.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A definitions file as edits, with a list of what it asks for that Leveret does not have. */
public final class Import {
  /** Parsed, a file takes up to twenty times its size. */
  public static final int MAX_BYTES =
      (int) Math.min(32 << 20, Runtime.getRuntime().maxMemory() / 40);

  private static final System.Logger LOG = System.getLogger(Import.class.getName());
  private static final int MAX_VALUES = 2_000_000;

  /** Fields that only say where the file came from. */
  private static final Set<String> PROVENANCE =
      Set.of(
          "rabbit_version",
          "rabbitmq_version",
          "product_name",
          "product_version",
          "rabbitmq_definition_format",
          "original_cluster_name",
          "original_vhost_name",
          "explanation",
          "description",
          "metadata",
          "limits");

  private final JsonObject file;
  private final @Nullable String onlyVhost;
  private final Set<String> sections = new HashSet<>(PROVENANCE);
  private final List<Edit> edits = new ArrayList<>();
  private final List<String> unsupported = new ArrayList<>();
  private String entry = "";

  /**
   * Reads a file, and changes nothing.
   *
   * @param onlyVhost the vhost that takes all of it, or null for a whole broker's file
   * @throws IllegalArgumentException naming the entry and the cause
   */
  public Import(byte[] text, @Nullable String onlyVhost) {
    this.file = Json.parseObject(text, MAX_VALUES);
    this.onlyVhost = onlyVhost;
    if (onlyVhost == null) {
      read("vhosts", this::vhost);
      read("users", this::user);
      read("permissions", json -> add(Entries.permissions(json.text("user"), vhostOf(json), json)));
      read(
          "topic_permissions",
          json -> add(Entries.topicPermissions(json.text("user"), vhostOf(json), json)));
      read("global_parameters", json -> leaveOut("there are no global parameters"));
    }
    read("parameters", this::parameter);
    read("policies", json -> policy(json, json, false));
    read(
        "exchanges",
        json ->
            add(
                new Edit.DeclareExchange(
                    vhostOf(json), Entries.exchange(json.text("name"), json))));
    read(
        "queues",
        json -> add(new Edit.DeclareQueue(vhostOf(json), Entries.queue(json.text("name"), json))));
    read("bindings", this::binding);
    file.fields()
        .forEach(
            (section, value) -> {
              if (!sections.contains(section) && !List.of().equals(value)) {
                unsupported.add(
                    section
                        + ": this is no section of "
                        + (onlyVhost == null ? "a broker's" : "one vhost's")
                        + " definitions");
              }
            });
  }

  public boolean hasUsers() {
    return !file.list("users").isEmpty();
  }

  public List<String> unsupported() {
    return unsupported;
  }

  /** Makes all the edits or none, and logs what was left out. */
  public CompletableFuture<Void> applyTo(Administration administration) {
    CompletableFuture<Void> synced;
    try {
      synced = administration.apply(edits);
    } catch (BrokerException e) {
      throw e.code() == ReplyCode.INTERNAL_ERROR ? e : new IllegalArgumentException(e.reason(), e);
    }
    unsupported.forEach(what -> LOG.log(WARNING, "Not imported: " + Text.printable(what)));
    return synced;
  }

  private void read(String section, Consumer<JsonObject> reader) {
    sections.add(section);
    int index = 0;
    for (JsonObject json : file.objects(section)) {
      Object name =
          Stream.of("name", "user", "source")
              .map(json::get)
              .filter(Objects::nonNull)
              .findFirst()
              .orElse(null);
      entry = section + "[" + index++ + "]" + (name == null ? "" : " '" + name + "'");
      try {
        reader.accept(json);
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(e.getMessage() + ", in " + entry, e);
      }
    }
  }

  private void vhost(JsonObject json) {
    Entries.vhost(json.text("name"), json).forEach(this::add);
    if (json.object("metadata").flag("protected_from_deletion", false)) {
      leaveOut("a vhost cannot be protected from deletion");
    }
  }

  private void user(JsonObject json) {
    add(new Edit.PutUser(Entries.user(json.text("name"), json, null)));
    json.object("limits")
        .fields()
        .keySet()
        .forEach(limit -> leaveOut("a user cannot have the limit " + limit));
  }

  private void parameter(JsonObject json) {
    switch (json.text("component")) {
      case "operator_policy" -> policy(json, proplist(json), true);
      case "vhost-limits" -> {
        JsonObject limits = proplist(json);
        limits
            .fields()
            .keySet()
            .forEach(name -> add(new Edit.PutLimit(vhostOf(json), name, limits.number(name))));
      }
      case "shovel" ->
          shovel(vhostOf(json), json.text("name"), Entries.shovel(json, proplist(json)));
      default -> leaveOut("there is no component '" + json.text("component") + "'");
    }
  }

  private void shovel(String vhost, String name, FieldTable definition) {
    try {
      ShovelSpec checked = new ShovelSpec(vhost, name, definition);
      add(new Edit.PutShovel(checked.vhost(), checked.name(), definition));
    } catch (UnsupportedShovelException e) {
      leaveOut(String.valueOf(e.getMessage()));
    }
  }

  /** Older versions of RabbitMQ write a parameter's value as a list of pairs. */
  private static JsonObject proplist(JsonObject parameter) {
    if (!(parameter.get("value") instanceof List<?> pairs)) {
      return parameter.object("value");
    }
    JsonObject value = new JsonObject();
    for (Object item : pairs) {
      if (!(item instanceof List<?> pair) || pair.size() != 2) {
        throw new IllegalArgumentException("'value' must be an object");
      }
      value.put(String.valueOf(pair.get(0)), pair.get(1));
    }
    return value;
  }

  /** A policy that loses all its keys stays, as it still keeps lower ones from its queues. */
  private void policy(JsonObject json, JsonObject body, boolean operator) {
    Map<String, @Nullable Object> definition = body.object("definition").fields();
    for (String key : List.copyOf(definition.keySet())) {
      String reason = Policy.whyUnsupported(key);
      if (reason != null) {
        definition.remove(key);
        leaveOut(key + ": " + reason);
      }
    }
    add(new Edit.PutPolicy(vhostOf(json), Entries.policy(json.text("name"), operator, body)));
  }

  private void binding(JsonObject json) {
    String type = json.text("destination_type");
    if (!type.equals("queue") && !type.equals("exchange")) {
      throw new IllegalArgumentException("'destination_type' must be queue or exchange");
    }
    add(
        new Edit.Bind(
            vhostOf(json),
            Entries.binding(
                json.text("source"), json.text("destination"), type.equals("exchange"), json)));
  }

  private String vhostOf(JsonObject json) {
    return onlyVhost != null ? onlyVhost : json.text("vhost");
  }

  private void add(Edit edit) {
    edits.add(new Edit.Named(entry, edit));
  }

  private void leaveOut(String why) {
    unsupported.add(entry + ": " + why);
  }
}
