package io.leveret.broker.access;

import java.util.List;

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

  /** Fails with {@code NOT_ALLOWED} unless the user may open the vhost. */
  default void checkVhost() {}

  default void check(Permission permission, Kind kind, String name) {}

  /** Checks a routing key that is published to, or bound on, a topic exchange. */
  default void checkTopic(Permission permission, String exchange, String routingKey) {
    checkTopics(permission, exchange, List.of(routingKey));
  }

  /** Checks all the routing keys of one message, within one limit on the work. */
  default void checkTopics(Permission permission, String exchange, List<String> routingKeys) {}

  /** Fails with {@code PRECONDITION_FAILED} unless the user may publish under this id. */
  default void checkUserId(String userId) {}

  /** Returns a number that grows whenever a check may have got another outcome. */
  default long version() {
    return 0;
  }

  /** Returns the user's name, or nothing for trusted code. */
  default String userName() {
    return "";
  }

  /** Tells whether this is a grant of that account. */
  default boolean belongsTo(Account account) {
    return false;
  }
}
