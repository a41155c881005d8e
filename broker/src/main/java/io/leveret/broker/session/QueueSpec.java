package io.leveret.broker.session;

import io.leveret.broker.message.FieldTable;

/** A queue as it is declared. An empty name asks the broker to choose one. */
public record QueueSpec(
    String name, boolean durable, boolean exclusive, boolean autoDelete, FieldTable arguments) {
  /**
   * The argument that, if true, orders by JMS priority: 0 to 9, with 4 for none. Unlike {@code
   * x-max-priority}, a later declaration need not repeat it.
   */
  public static final String JMS_PRIORITY = "x-jms-priority";

  public static QueueSpec durable(String name) {
    return new QueueSpec(name, true, false, false, FieldTable.EMPTY);
  }

  public QueueSpec withName(String changed) {
    return new QueueSpec(changed, durable, exclusive, autoDelete, arguments);
  }

  public QueueSpec withArgument(String key, Object value) {
    return new QueueSpec(name, durable, exclusive, autoDelete, arguments.with(key, value));
  }
}
