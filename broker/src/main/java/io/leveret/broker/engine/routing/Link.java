package io.leveret.broker.engine.routing;

import static java.util.Objects.requireNonNull;

import io.leveret.broker.engine.queue.Arguments;
import io.leveret.broker.engine.queue.MessageQueue;
import io.leveret.broker.selector.Selector;
import io.leveret.broker.session.Binding;
import org.jspecify.annotations.Nullable;

/**
 * A binding, joined to the queue or the exchange that it leads to. Exactly one of the two is set.
 */
public final class Link {
  private final Binding binding;
  private final Exchange source;
  final @Nullable MessageQueue queue;
  final @Nullable Exchange exchange;
  final @Nullable Selector selector;

  public Link(
      Binding binding, Exchange source, @Nullable MessageQueue queue, @Nullable Exchange exchange) {
    this.binding = binding;
    this.source = source;
    this.queue = queue;
    this.exchange = exchange;
    this.selector =
        new Arguments(binding.arguments(), "a binding of " + source.description()).selector();
  }

  public Binding binding() {
    return binding;
  }

  public Exchange source() {
    return source;
  }

  /** Returns the queue or the exchange. */
  public Object destination() {
    return queue != null ? queue : requireNonNull(exchange);
  }
}
