package io.leveret.broker.engine.routing;

import io.leveret.broker.message.Message;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Matches the whole routing key. */
final class DirectTable implements BindingTable {
  private final Map<String, LinkSet> byKey = new ConcurrentHashMap<>();

  @Override
  public void add(Link link) {
    byKey.computeIfAbsent(link.binding().key(), key -> new LinkSet()).add(link);
  }

  @Override
  public void remove(Link link) {
    LinkSet.remove(byKey, link.binding().key(), link);
  }

  @Override
  public void match(String routingKey, Message message, Consumer<Link> matched) {
    LinkSet links = byKey.get(routingKey);
    if (links != null) {
      links.forEach(matched);
    }
  }
}
