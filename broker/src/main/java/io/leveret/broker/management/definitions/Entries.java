package io.leveret.broker.management.definitions;

import io.leveret.broker.access.Account;
import io.leveret.broker.access.PasswordHash;
import io.leveret.broker.access.Rule;
import io.leveret.broker.access.User;
import io.leveret.broker.admin.Edit;
import io.leveret.broker.engine.policy.Policy;
import io.leveret.broker.engine.queue.QueueType;
import io.leveret.broker.management.json.JsonObject;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.session.Binding;
import io.leveret.broker.session.ExchangeSpec;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.shovel.ShovelSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The single entries of a definitions file, which are also the bodies of the API's PUTs. */
public final class Entries {
  private Entries() {}

  /** Keeps what the entry does not mention. */
  public static List<Edit> vhost(String name, JsonObject json) {
    JsonObject metadata = json.object("metadata");
    String type =
        json.text(
            "default_queue_type",
            json.text("defaultqueuetype", metadata.text("default_queue_type", "undefined")));
    Edit put =
        new Edit.PutVhost(
            name,
            type.equals("undefined")
                ? null
                : QueueType.named(type)
                    .orElseThrow(
                        () -> new IllegalArgumentException("'" + type + "' is not a queue type")));
    JsonObject about = json.has("description") || json.has("tags") ? json : metadata;
    return about.has("description") || about.has("tags")
        ? List.of(
            put,
            new Edit.DescribeVhost(
                name,
                about.textOrNull("description"),
                about.has("tags") ? about.words("tags") : null))
        : List.of(put);
  }

  /** Keeps what the entry does not mention of an existing user. */
  public static User user(String name, JsonObject json, @Nullable Account existing) {
    PasswordHash password;
    if (json.has("password") && json.has("password_hash")) {
      throw new IllegalArgumentException("give 'password' or 'password_hash', but not both");
    } else if (json.has("password")) {
      password =
          json.text("password").isEmpty()
              ? PasswordHash.NONE
              : PasswordHash.of(json.text("password"));
    } else if (json.has("password_hash")) {
      password =
          PasswordHash.imported(
              json.text("hashing_algorithm", "rabbit_password_hashing_sha256"),
              json.text("password_hash"));
    } else {
      password = existing != null ? existing.user().password() : PasswordHash.NONE;
    }
    return new User(
        name,
        password,
        json.has("tags") || existing == null ? json.words("tags") : existing.user().tags());
  }

  public static Edit permissions(String user, String vhost, JsonObject json) {
    return new Edit.PutPermissions(
        user, vhost, json.text("configure"), json.text("write"), json.text("read"));
  }

  public static Edit topicPermissions(String user, String vhost, JsonObject json) {
    return new Edit.PutTopicPermissions(
        user, vhost, json.text("exchange"), json.text("write"), json.text("read"));
  }

  public static Policy policy(String name, boolean operator, JsonObject json) {
    return new Policy(
        name,
        operator,
        Rule.of(json.text("pattern")),
        json.text("apply-to", "all"),
        json.number("priority", 0, Integer.MIN_VALUE, Integer.MAX_VALUE),
        json.table("definition"));
  }

  /** Returns a shovel's definition, from a parameter and its value. */
  public static FieldTable shovel(JsonObject parameter, JsonObject value) {
    return value.putIfPresent(ShovelSpec.RUN_AS, parameter.textOrNull(ShovelSpec.RUN_AS)).toTable();
  }

  public static ExchangeSpec exchange(String name, JsonObject json) {
    return new ExchangeSpec(
        name,
        json.text("type", "direct"),
        json.flag("durable", true),
        json.flag("auto_delete", false),
        json.flag("internal", false),
        json.table("arguments"));
  }

  public static QueueSpec queue(String name, JsonObject json) {
    FieldTable arguments = json.table("arguments");
    // Some versions of RabbitMQ export the lack of a type in this way.
    if ("undefined".equals(arguments.get(QueueType.ARGUMENT))) {
      arguments = arguments.without(QueueType.ARGUMENT);
    } else if (json.has("type") && !arguments.contains(QueueType.ARGUMENT)) {
      arguments = arguments.with(QueueType.ARGUMENT, json.text("type"));
    }
    return new QueueSpec(
        name, json.flag("durable", true), false, json.flag("auto_delete", false), arguments);
  }

  public static Binding binding(
      String source, String destination, boolean toExchange, JsonObject json) {
    String key = json.text("routing_key", "");
    new Encoder().putShortString(key); // Refuses a key that AMQP could not carry.
    return new Binding(source, destination, toExchange, key, json.table("arguments"));
  }
}
