package io.leveret.broker.access;

/** What one connection may do in its vhost. A check that fails throws {@code ACCESS_REFUSED}. */
public interface Grant {
  /** For code in the broker's own JVM. */
  Grant ALL = new Grant() {};

  /** RabbitMQ's three permissions. */
  enum Permission {
    CONFIGURE,
    WRITE,
    READ
  }

  /** The kinds of thing that permissions cover. */
  enum Kind {
    EXCHANGE,
    QUEUE
  }

  default void check(Permission permission, Kind kind, String name) {}

  /** Checks a routing key that is published to, or bound on, a topic exchange. */
  default void checkTopic(Permission permission, String exchange, String routingKey) {}

  /** Fails with {@code PRECONDITION_FAILED} unless the user may publish under this id. */
  default void checkUserId(String userId) {}
}
