package io.leveret.broker.management.definitions;

import static java.util.Objects.requireNonNull;

import io.leveret.broker.access.Account;
import io.leveret.broker.access.User;
import io.leveret.broker.engine.policy.Policy;
import io.leveret.broker.engine.policy.VhostRules;
import io.leveret.broker.engine.queue.MessageQueue;
import io.leveret.broker.engine.queue.QueueType;
import io.leveret.broker.engine.routing.Exchange;
import io.leveret.broker.engine.routing.Link;
import io.leveret.broker.engine.topology.VirtualHost;
import io.leveret.broker.management.json.JsonObject;
import io.leveret.broker.management.metrics.NodeFacts;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.session.Binding;
import io.leveret.broker.session.ExchangeSpec;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.shovel.ShovelSpec;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The broker's state as a definitions file, and as the single entries that listings build on. */
public final class Export {
  public static final Comparator<Binding> BINDING_ORDER =
      Comparator.comparing(Binding::source)
          .thenComparing(Binding::destination)
          .thenComparing(Binding::key);

  private Export() {}

  /** Writes a whole broker, with the hashes of its passwords. */
  public static JsonObject of(List<VirtualHost> vhosts, Collection<Account> accounts) {
    return contents(
        header("cluster")
            .put(
                "users",
                accounts.stream()
                    .map(
                        account ->
                            user(account)
                                .put("password_hash", account.user().password().encoded())))
            .put("vhosts", vhosts.stream().map(Export::vhost))
            .put("permissions", accounts.stream().flatMap(Export::permissions))
            .put("topic_permissions", accounts.stream().flatMap(Export::topicPermissions))
            .put("global_parameters", List.of()),
        vhosts,
        UnaryOperator.identity());
  }

  /** Writes one vhost without its name, so that any other can take it. */
  public static JsonObject of(VirtualHost vhost) {
    return contents(
        header("single_virtual_host").put("original_vhost_name", vhost.name()),
        List.of(vhost),
        entry -> {
          entry.fields().remove("vhost");
          return entry;
        });
  }

  private static JsonObject header(String format) {
    return JsonObject.of("rabbit_version", NodeFacts.RABBITMQ_VERSION)
        .put("rabbitmq_version", NodeFacts.RABBITMQ_VERSION)
        .put("product_name", "Leveret")
        .put("product_version", NodeFacts.RABBITMQ_VERSION)
        .put("rabbitmq_definition_format", format);
  }

  private static JsonObject contents(
      JsonObject file, List<VirtualHost> vhosts, UnaryOperator<JsonObject> finish) {
    BiConsumer<String, Function<VirtualHost, Stream<JsonObject>>> section =
        (name, entries) -> file.put(name, vhosts.stream().flatMap(entries).map(finish));
    section.accept("parameters", Export::parameters);
    section.accept("policies", vhost -> policies(vhost, false));
    // Taken together, so that no binding leads to something that the file lacks.
    Map<VirtualHost, Topology> taken = new HashMap<>();
    vhosts.forEach(vhost -> taken.put(vhost, Topology.of(vhost)));
    section.accept(
        "queues",
        vhost ->
            requireNonNull(taken.get(vhost)).queues.stream()
                .filter(queue -> !queue.spec().exclusive() && !isReserved(queue.spec().name()))
                .sorted(Comparator.comparing(queue -> queue.spec().name()))
                .map(queue -> queue(vhost, queue)));
    section.accept(
        "exchanges",
        vhost ->
            requireNonNull(taken.get(vhost)).exchanges.stream()
                .filter(exchange -> !isReserved(exchange.spec().name()))
                .sorted(Comparator.comparing(exchange -> exchange.spec().name()))
                .map(exchange -> exchange(vhost, exchange)));
    section.accept(
        "bindings",
        vhost ->
            requireNonNull(taken.get(vhost)).links.stream()
                .filter(
                    link ->
                        !(link.destination() instanceof MessageQueue queue)
                            || (!queue.spec().exclusive() && !isReserved(queue.spec().name())))
                .map(Link::binding)
                .sorted(BINDING_ORDER)
                .map(binding -> binding(vhost, binding)));
    return file;
  }

  private record Topology(List<MessageQueue> queues, List<Exchange> exchanges, List<Link> links) {
    static Topology of(VirtualHost vhost) {
      synchronized (vhost) {
        List<Link> links = new ArrayList<>();
        vhost.exchanges().forEach(exchange -> links.addAll(exchange.links()));
        return new Topology(vhost.queues().toList(), vhost.exchanges().toList(), links);
      }
    }
  }

  private static boolean isReserved(String name) {
    return name.isEmpty() || name.startsWith("amq.");
  }

  public static JsonObject user(Account account) {
    User user = account.user();
    return JsonObject.of("name", user.name())
        .put("hashing_algorithm", user.password().algorithm())
        .put("tags", user.tags())
        .put("limits", Map.of());
  }

  public static JsonObject vhost(VirtualHost vhost) {
    JsonObject metadata =
        JsonObject.of("description", vhost.rules().description())
            .put("tags", vhost.rules().tags())
            .put("default_queue_type", vhost.defaultQueueType().toString());
    JsonObject json = JsonObject.of("name", vhost.name());
    json.fields().putAll(metadata.fields());
    return json.put("metadata", metadata);
  }

  public static Stream<JsonObject> permissions(Account account) {
    return new TreeMap<>(account.permissions())
        .entrySet().stream()
            .map(
                may ->
                    JsonObject.of("user", account.user().name())
                        .put("vhost", may.getKey())
                        .put("configure", may.getValue().configure())
                        .put("write", may.getValue().write())
                        .put("read", may.getValue().read()));
  }

  public static Stream<JsonObject> topicPermissions(Account account) {
    return account.topicPermissions().entrySet().stream()
        .map(
            may ->
                JsonObject.of("user", account.user().name())
                    .put("vhost", may.getKey().vhost())
                    .put("exchange", may.getKey().exchange())
                    .put("write", may.getValue().write())
                    .put("read", may.getValue().read()));
  }

  public static Stream<JsonObject> policies(VirtualHost vhost, boolean operator) {
    return vhost.rules().policies().stream()
        .filter(policy -> policy.operator() == operator)
        .map(policy -> policy(in(vhost, policy.name()), policy));
  }

  public static Stream<JsonObject> parameters(VirtualHost vhost) {
    return Stream.concat(
        limits(vhost),
        new TreeMap<>(vhost.rules().shovels())
            .entrySet().stream().map(shovel -> shovel(vhost, shovel.getKey(), shovel.getValue())));
  }

  /** Its user stands beside the value, in which RabbitMQ takes no key that it does not know. */
  private static JsonObject shovel(VirtualHost vhost, String name, FieldTable definition) {
    return in(vhost, name)
        .put("component", "shovel")
        .put("value", definition.without(ShovelSpec.RUN_AS))
        .putIfPresent(ShovelSpec.RUN_AS, definition.get(ShovelSpec.RUN_AS));
  }

  private static Stream<JsonObject> limits(VirtualHost vhost) {
    VhostRules rules = vhost.rules();
    return Stream.concat(
        rules.policies().stream()
            .filter(Policy::operator)
            .map(
                policy ->
                    in(vhost, policy.name())
                        .put("component", "operator_policy")
                        .put("value", policy(new JsonObject(), policy))),
        rules.limits().isEmpty()
            ? Stream.empty()
            : Stream.of(
                in(vhost, "limits").put("component", "vhost-limits").put("value", rules.limits())));
  }

  private static JsonObject policy(JsonObject json, Policy policy) {
    return json.put("pattern", policy.pattern())
        .put("apply-to", policy.applyTo())
        .put("definition", policy.definition())
        .put("priority", policy.priority());
  }

  public static JsonObject queue(VirtualHost vhost, MessageQueue queue) {
    QueueSpec spec = queue.spec();
    return in(vhost, spec.name())
        .put("durable", spec.durable())
        .put("auto_delete", spec.autoDelete())
        .put(
            "arguments",
            spec.arguments().with(QueueType.ARGUMENT, queue.config().type().toString()));
  }

  public static JsonObject exchange(VirtualHost vhost, Exchange exchange) {
    ExchangeSpec spec = exchange.spec();
    return in(vhost, spec.name())
        .put("type", spec.type())
        .put("durable", spec.durable())
        .put("auto_delete", spec.autoDelete())
        .put("internal", spec.internal())
        .put("arguments", spec.arguments());
  }

  public static JsonObject binding(VirtualHost vhost, Binding binding) {
    return JsonObject.of("source", binding.source())
        .put("vhost", vhost.name())
        .put("destination", binding.destination())
        .put("destination_type", binding.toExchange() ? "exchange" : "queue")
        .put("routing_key", binding.key())
        .put("arguments", binding.arguments());
  }

  private static JsonObject in(VirtualHost vhost, String name) {
    return JsonObject.of("name", name).put("vhost", vhost.name());
  }
}
