package io.leveret.broker.session;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.leveret.broker.message.Message;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One client's ordered use of a vhost, as an AMQP channel or a JMS session has it. One thread at a
 * time may use a session and its subscriptions.
 *
 * <p>Publishes and settlements gather, and take effect at the next {@link #flush}, so that each
 * queue is locked once for a batch. Flush before any other call that should see their effect. A
 * future for a durable change completes once the change is synced.
 */
public interface Session extends AutoCloseable {
  /** The heap beyond which a batch should be flushed: until then, it is outside the budget. */
  long FULL_BATCH_BYTES = 2 << 20;

  CompletableFuture<Void> declareExchange(ExchangeSpec exchange);

  /** Fails with {@code NOT_FOUND} unless the exchange exists. */
  CompletableFuture<Void> inspectExchange(String name);

  CompletableFuture<Void> deleteExchange(String name, boolean ifUnused);

  /** Creates the queue, or checks that the one of that name is equivalent. */
  CompletableFuture<QueueInfo> declareQueue(QueueSpec queue);

  /** Fails with {@code NOT_FOUND} unless the queue exists. */
  CompletableFuture<QueueInfo> inspectQueue(String name);

  /** Deletes the queue, if it exists, and gives the number of ready messages that it held. */
  CompletableFuture<Long> deleteQueue(String name, boolean ifUnused, boolean ifEmpty);

  /** Drops the ready messages, and gives their number. */
  CompletableFuture<Long> purgeQueue(String name);

  CompletableFuture<Void> bind(Binding binding);

  CompletableFuture<Void> unbind(Binding binding);

  /** Routes a message, and adds it to the batch or the transaction. */
  default void publish(Message message, boolean mandatory) {
    publish(message, mandatory, 0);
  }

  /** Publishes a message that its queues keep from consumers until a time, in epoch ms. */
  void publish(Message message, boolean mandatory, long notBeforeMs);

  /** Returns the heap that the batch's publishes take, if they gather in this JVM. */
  default long batchBytes() {
    return 0;
  }

  /** Removes a delivery, or with {@code multiple} all up to it, where tag 0 means all. */
  void ack(long tag, boolean multiple);

  /**
   * Refuses deliveries, chosen as in {@link #ack}. With {@code requeue} each counts an attempt and
   * goes back to its place, under the {@link RetryPolicy}; without, each is dead-lettered.
   */
  void nack(long tag, boolean multiple, boolean requeue);

  /** Puts back a delivery that no application saw: no attempt is counted. Never transactional. */
  void release(long tag);

  /** Requeues every unsettled delivery, as {@code basic.recover} does. Never transactional. */
  void recover();

  /**
   * Makes the batch take effect, and reports on its publishes. In a transaction it reports only
   * returns. Settlements are written at once but not synced; to wait for that, use a transaction.
   */
  void flush(PublishListener listener);

  /** Flushes a batch whose publishes need no report. */
  default void flush() {
    flush(PublishListener.NONE);
  }

  /**
   * Publishes and flushes one message, on a session with no other publish in its batch. The future
   * completes when the message would be confirmed, or in a transaction at once. It fails with
   * {@code NO_ROUTE} for a return, and with {@code PRECONDITION_FAILED} if the message is refused.
   */
  CompletableFuture<Void> send(Message message, boolean mandatory, long notBeforeMs);

  /**
   * Sends as {@link #send} does, but across a network the future may complete before the broker has
   * answered. A refusal then fails the transaction, or outside one the session's next send.
   */
  default CompletableFuture<Void> post(Message message, boolean mandatory, long notBeforeMs) {
    return send(message, mandatory, notBeforeMs);
  }

  /**
   * Puts later publishes, acks and nacks into a transaction, or with null into none. A delivery
   * settled in a transaction belongs to it from then on, even if the session closes.
   */
  void enlist(@Nullable Transaction transaction);

  /**
   * Ends the enlisted transaction as AMQP's {@code tx.rollback} does: its publishes are dropped and
   * its deliveries are unsettled again, here, under their old tags.
   */
  void retract();

  /** Starts taking messages from a queue. The listener may be called before this returns. */
  Subscription subscribe(SubscriptionSpec spec, SubscriptionListener listener);

  /** Limits the unsettled deliveries of all subscriptions together; 0 lifts the limit. */
  void limitPrefetch(int deliveries);

  /** Fails with {@code PRECONDITION_FAILED} if a delivery has outlasted the consumer timeout. */
  void checkConsumerTimeout();

  /**
   * Completes once all that has been asked of it has taken effect: at once, unless the queues are
   * on another node.
   */
  default CompletableFuture<Void> caughtUp() {
    return completedFuture(null);
  }

  /**
   * Where the queues are on another node, {@link #publish} and {@link #checkConsumerTimeout} cannot
   * throw every refusal. This sets who hears of the rest, on any thread.
   *
   * @param fatal whether the first one undoes all that follows it, as a channel error does
   */
  default void whenRefusedLate(Consumer<BrokerException> listener, boolean fatal) {}

  /** Tells operators which channel it serves, and whether that confirms its publishes. */
  default void describe(int channel, boolean confirms) {}

  /**
   * Flushes, cancels the subscriptions and requeues what is unsettled. An enlisted transaction goes
   * on. A second call does nothing.
   */
  @Override
  void close();
}
