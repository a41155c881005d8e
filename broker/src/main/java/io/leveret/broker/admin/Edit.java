package io.leveret.broker.admin;

import io.leveret.broker.access.User;
import io.leveret.broker.engine.policy.Policy;
import io.leveret.broker.engine.queue.QueueType;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.session.Binding;
import io.leveret.broker.session.ExchangeSpec;
import io.leveret.broker.session.QueueSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One entry of a change, for {@link Administration#apply}. Permissions are regular expressions. */
public sealed interface Edit {
  /**
   * Creates a vhost, or changes the one that exists. Nobody has permissions in a new one.
   *
   * @param defaultQueueType null keeps the vhost's own, and gives a new one the broker's
   */
  record PutVhost(String name, @Nullable QueueType defaultQueueType) implements InVhost {
    public PutVhost(String name) {
      this(name, null);
    }

    @Override
    public String vhost() {
      return name;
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

  /** Sets what a vhost is for. Null keeps what it has. */
  record DescribeVhost(String vhost, @Nullable String description, @Nullable List<String> tags)
      implements InVhost {}

  /** Sets a limit on a vhost, or with a negative value lifts it. */
  record PutLimit(String vhost, String name, long value) implements InVhost {}

  /** Creates or replaces a policy. It changes the queues and exchanges that exist, too. */
  record PutPolicy(String vhost, Policy policy) implements InVhost {}

  record DeletePolicy(String vhost, String name, boolean operator) implements InVhost {}

  /** Creates or replaces a shovel. Its definition is the value of RabbitMQ's parameter. */
  record PutShovel(String vhost, String name, FieldTable definition) implements InVhost {
    /** Leaves out the definition, with its passwords. */
    @Override
    public String toString() {
      return "shovel '" + name + "'";
    }
  }

  record DeleteShovel(String vhost, String name) implements InVhost {}

  /** Creates an exchange, or checks that the one of that name is equivalent. */
  record DeclareExchange(String vhost, ExchangeSpec exchange) implements InVhost {}

  /** Creates a queue, or checks that the one of that name is equivalent. */
  record DeclareQueue(String vhost, QueueSpec queue) implements InVhost {}

  record Bind(String vhost, Binding binding) implements InVhost {}

  /** An edit with the words by which a refusal names it, such as its place in a file. */
  record Named(String name, Edit edit) implements Edit {}

  /** An edit to a vhost itself, or to what is in it. */
  sealed interface InVhost extends Edit {
    String vhost();
  }
}
