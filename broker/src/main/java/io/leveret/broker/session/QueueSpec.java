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

  /** The pseudo-queue from which a client consumes its direct replies. */
  public static final String DIRECT_REPLY_TO = "amq.rabbitmq.reply-to";

  /** Tells whether a queue is one that stands behind direct reply-to. */
  public static boolean isReplyAddress(String name) {
    return name.startsWith(DIRECT_REPLY_TO + ".");
  }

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
