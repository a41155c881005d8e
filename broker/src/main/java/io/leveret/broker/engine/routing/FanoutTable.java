package io.leveret.broker.engine.routing;

import io.leveret.broker.message.Message;
import java.util.function.Consumer;

/** Matches everything. */
final class FanoutTable implements BindingTable {
  private final LinkSet links = new LinkSet();

  @Override
  public void add(Link link) {
    links.add(link);
  }

  @Override
  public void remove(Link link) {
    links.remove(link);
  }

  @Override
  public void match(String routingKey, Message message, Consumer<Link> matched) {
    links.forEach(matched);
  }
}
