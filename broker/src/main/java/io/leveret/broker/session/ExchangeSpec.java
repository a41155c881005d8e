package io.leveret.broker.session;

import io.leveret.broker.message.FieldTable;

/** An exchange as it is declared. The type is {@code direct}, {@code topic} and so on. */
public record ExchangeSpec(
    String name,
    String type,
    boolean durable,
    boolean autoDelete,
    boolean internal,
    FieldTable arguments) {
  public static ExchangeSpec durable(String name, String type) {
    return new ExchangeSpec(name, type, true, false, false, FieldTable.EMPTY);
  }
}
