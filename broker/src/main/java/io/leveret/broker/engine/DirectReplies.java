package io.leveret.broker.engine;

import static io.leveret.broker.session.ReplyCode.PRECONDITION_FAILED;

import io.leveret.broker.engine.queue.MessageQueue;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.Message;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.session.SubscriptionSpec;
import io.leveret.broker.util.Names;
import org.jspecify.annotations.Nullable;

/**
 * One session's direct reply-to: consuming from the pseudo-queue makes a private queue, whose name
 * then replaces the pseudo-queue's in the session's requests.
 */
final class DirectReplies {

  private final EngineConnection connection;
  private @Nullable MessageQueue queue;

  DirectReplies(EngineConnection connection) {
    this.connection = connection;
  }

  /** Makes the queue for a subscription to the pseudo-queue. It goes when that ends. */
  MessageQueue open(SubscriptionSpec subscription) {
    if (queue != null && !queue.isDeleted()) {
      throw PRECONDITION_FAILED.because("reply consumer already set");
    } else if (!subscription.noAck()) {
      throw PRECONDITION_FAILED.because("reply consumer cannot acknowledge");
    }
    QueueSpec spec =
        new QueueSpec(
            Names.random(QueueSpec.DIRECT_REPLY_TO + "."), false, true, true, FieldTable.EMPTY);
    queue = connection.vhost.declareQueue(spec, true, connection.id).queue();
    connection.own(queue);
    return queue;
  }

  /** Returns the message with a reply-to that others can publish to. */
  Message address(Message message) {
    if (!QueueSpec.DIRECT_REPLY_TO.equals(message.properties().replyTo())) {
      return message;
    } else if (queue == null || queue.isDeleted()) {
      throw PRECONDITION_FAILED.because("fast reply consumer does not exist");
    }
    return message.withProperties(
        message.properties().toBuilder().replyTo(queue.spec().name()).build());
  }
}
