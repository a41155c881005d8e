package io.leveret.broker.session;

import io.leveret.broker.message.FieldTable;

/**
 * A route from an exchange to a queue, or to another exchange. On any type of exchange, the
 * argument {@value SubscriptionSpec#SELECTOR} narrows it to the messages that match a JMS selector.
 */
public record Binding(
    String source, String destination, boolean toExchange, String key, FieldTable arguments) {
  /** Sorts the arguments, since their order does not tell two bindings apart. */
  public Binding {
    arguments = arguments.sorted();
  }

  public static Binding toQueue(String exchange, String queue, String key) {
    return new Binding(exchange, queue, false, key, FieldTable.EMPTY);
  }
}
