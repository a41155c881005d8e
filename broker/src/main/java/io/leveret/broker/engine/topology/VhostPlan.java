package io.leveret.broker.engine.topology;

import static io.leveret.broker.session.ReplyCode.PRECONDITION_FAILED;

import io.leveret.broker.engine.policy.VhostRules;
import io.leveret.broker.engine.queue.MessageQueue;
import io.leveret.broker.engine.queue.QueueType;
import io.leveret.broker.engine.routing.Exchange;
import io.leveret.broker.engine.routing.Link;
import io.leveret.broker.session.Binding;
import io.leveret.broker.session.ExchangeSpec;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.store.Changes;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Changes to one vhost, which are checked as they are added and take effect together. The vhost's
 * lock must be held from the first to {@link #install}, unless nobody else knows the vhost yet.
 */
public final class VhostPlan {
  private final VirtualHost vhost;
  private final Map<String, Exchange> exchanges = new LinkedHashMap<>();
  private final Map<String, MessageQueue> queues = new LinkedHashMap<>();
  private final Map<Binding, Link> links = new LinkedHashMap<>();
  private QueueType defaultQueueType;
  private VhostRules rules;

  public VhostPlan(VirtualHost vhost) {
    this.vhost = vhost;
    this.defaultQueueType = vhost.defaultQueueType();
    this.rules = vhost.rules();
  }

  public VirtualHost vhost() {
    return vhost;
  }

  public VhostRules rules() {
    return rules;
  }

  public void setRules(VhostRules changed) {
    changed.policies().stream()
        .filter(policy -> !rules.policies().contains(policy))
        .forEach(Policies::check);
    rules = changed;
  }

  public void setDefaultQueueType(QueueType type) {
    defaultQueueType = type;
  }

  public void declare(ExchangeSpec spec) {
    Exchange existing = exchanges.getOrDefault(spec.name(), vhost.findExchange(spec.name()));
    if (existing != null) {
      Declarations.checkSame(spec, existing);
    } else {
      exchanges.put(spec.name(), vhost.maker.checkedExchange(spec));
    }
  }

  public void declare(QueueSpec spec) {
    MessageQueue existing = findQueue(spec.name());
    if (existing != null) {
      Declarations.checkSame(spec, existing);
    } else {
      Declarations.checkRoom(vhost, rules, queues.size(), spec.name());
      queues.put(spec.name(), vhost.maker.checkedQueue(spec, false, defaultQueueType));
    }
  }

  public void bind(Binding binding) {
    Exchange source = exchange(binding.source());
    Link link =
        binding.toExchange()
            ? new Link(binding, source, null, exchange(binding.destination()))
            : new Link(
                binding,
                source,
                vhost.found(findQueue(binding.destination()), "queue", binding.destination()),
                null);
    if (source.link(binding) == null) {
      // Only a table knows which bindings it takes, so a spare one tries it.
      new Exchange(source.spec(), source.description()).add(link);
      links.put(binding, link);
    }
  }

  /** Adds it all to what the journal will get. That must be submitted before it is installed. */
  public void describe(Changes changes) {
    Catalog.add(vhost, defaultQueueType, rules, changes);
    exchanges.values().forEach(exchange -> Catalog.add(vhost, exchange, changes));
    queues.values().forEach(queue -> Catalog.add(vhost, queue, VirtualHost.NOBODY, changes));
    links.values().forEach(link -> Catalog.add(vhost, link, changes));
  }

  public void install(CompletableFuture<Void> synced) {
    vhost.configure(defaultQueueType, rules);
    exchanges.values().forEach(vhost::install);
    for (MessageQueue queue : queues.values()) {
      queue.start();
      vhost.install(queue);
    }
    links.values().forEach(vhost.links::add);
    vhost.changed(synced);
  }

  private @Nullable MessageQueue findQueue(String name) {
    return queues.containsKey(name) || vhost.findQueue(name) == null
        ? queues.get(name)
        : vhost.queue(name, VirtualHost.NOBODY);
  }

  private Exchange exchange(String name) {
    if (name.isEmpty()) {
      throw PRECONDITION_FAILED.because("operation not permitted on the default exchange");
    }
    return vhost.found(exchanges.getOrDefault(name, vhost.findExchange(name)), "exchange", name);
  }
}
