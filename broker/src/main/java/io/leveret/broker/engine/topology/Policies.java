package io.leveret.broker.engine.topology;

import io.leveret.broker.engine.policy.AppliedPolicy;
import io.leveret.broker.engine.policy.Policy;
import io.leveret.broker.engine.policy.VhostRules;
import io.leveret.broker.engine.queue.Arguments;
import io.leveret.broker.engine.queue.MessageQueue;
import io.leveret.broker.engine.queue.QueueConfig;
import io.leveret.broker.engine.queue.QueueType;
import io.leveret.broker.engine.routing.Exchange;
import io.leveret.broker.engine.stream.StreamQueue;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.session.QueueSpec;

/** Puts queues and exchanges under a vhost's policies. */
final class Policies {
  private Policies() {}

  /** Fails if a queue or an exchange could not take the policy's values. */
  static void check(Policy policy) {
    String subject = "policy '" + policy.name() + "'";
    Arguments arguments = new Arguments(policy.asArguments(), subject);
    arguments.text(Exchange.ALTERNATE);
    StreamQueue.checkRetention(arguments);
    // The exchange for a dead-letter key may come from the queue's own arguments.
    String exchange = "x-dead-letter-exchange";
    FieldTable complete =
        policy.asArguments().contains(exchange)
            ? policy.asArguments()
            : policy.asArguments().with(exchange, "");
    QueueConfig.of(new QueueSpec("", true, false, false, complete), QueueType.QUORUM, subject);
  }

  static void apply(VhostRules rules, MessageQueue queue) {
    queue.setPolicy(of(rules, queue));
  }

  static AppliedPolicy of(VhostRules rules, MessageQueue queue) {
    // The private queues behind direct reply-to are no queues to their users.
    return queue.isPrivate()
        ? AppliedPolicy.NONE
        : rules.applyTo(queue.spec().name(), queue.config().type().toString());
  }

  static void apply(VhostRules rules, Exchange exchange) {
    if (!exchange.spec().name().isEmpty()) {
      exchange.setPolicy(rules.applyTo(exchange.spec().name(), Policy.EXCHANGE));
    }
  }
}
