package io.leveret.broker.engine.routing;

import io.leveret.broker.message.Message;
import java.util.function.Consumer;

/** The bindings of one exchange, arranged for its type's way of matching. */
interface BindingTable {
  /** Adds a link, or refuses one whose key or arguments this type cannot use. */
  void add(Link link);

  void remove(Link link);

  /** Reports the links that match. It may report one twice. */
  void match(String routingKey, Message message, Consumer<Link> matched);

  /** Tells whether more than the routing key decides. */
  default boolean readsMessage() {
    return false;
  }
}
