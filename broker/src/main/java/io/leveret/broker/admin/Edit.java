package io.leveret.broker.admin;

import io.leveret.broker.access.User;
import io.leveret.broker.engine.queue.QueueType;
import org.jspecify.annotations.Nullable;

/** One entry of a change, for {@link Administration#apply}. Permissions are regular expressions. */
public sealed interface Edit {
  /**
   * Creates a vhost, or changes the one that exists. Nobody has permissions in a new one.
   *
   * @param defaultQueueType null keeps the vhost's own, and gives a new one the broker's
   */
  record PutVhost(String name, @Nullable QueueType defaultQueueType) implements Edit {
    public PutVhost(String name) {
      this(name, null);
    }
  }

  /** Creates a user, or replaces its password and tags and keeps its permissions. */
  record PutUser(User user) implements Edit {}

  /** Deletes a user with its permissions, and closes its connections. */
  record DeleteUser(String name) implements Edit {}

  /** Lets a user into a vhost, and says which exchanges and queues it may use there. */
  record PutPermissions(String user, String vhost, String configure, String write, String read)
      implements Edit {}

  /** Takes that back. */
  record ClearPermissions(String user, String vhost) implements Edit {}

  /** Limits the routing keys that a user may use on a topic exchange. */
  record PutTopicPermissions(String user, String vhost, String exchange, String write, String read)
      implements Edit {}

  /** Lifts that limit. */
  record ClearTopicPermissions(String user, String vhost, String exchange) implements Edit {}
}
