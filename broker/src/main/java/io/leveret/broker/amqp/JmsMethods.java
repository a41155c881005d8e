package io.leveret.broker.amqp;

import static io.leveret.broker.session.ReplyCode.COMMAND_INVALID;
import static io.leveret.broker.session.ReplyCode.NOT_FOUND;
import static io.leveret.broker.session.ReplyCode.NO_ROUTE;
import static io.leveret.broker.session.ReplyCode.PRECONDITION_FAILED;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.leveret.broker.amqp.wire.JmsFields;
import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.Message;
import io.leveret.broker.selector.JmsHeaders;
import io.leveret.broker.session.BranchId;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Connection;
import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.PublishListener;
import io.leveret.broker.session.Session;
import io.leveret.broker.session.SubscriptionSpec;
import io.leveret.broker.session.Transaction;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A channel's side of the JMS extensions, which {@code docs/amqp-extensions.md} describes. Each
 * request has an id and is answered when it is done, and a refusal leaves the channel open.
 */
final class JmsMethods implements PublishListener {
  private static final int MAX_LAST_ATTEMPTS = 16;

  private final AmqpChannel channel;
  private final Session session;
  private final Connection broker;
  private final JmsClient client;
  private final Map<Integer, JmsConsumer> consumers = new HashMap<>();

  /** The latest deliveries whose failure would be their last, and so may be explained. */
  private final Deque<Delivery> lastAttempts = new ArrayDeque<>();

  private boolean enlisted;
  private JmsTransactions.@Nullable Open transaction;
  private long publishId = JmsFields.UNANSWERED;
  private long notBeforeMs;

  @SuppressWarnings("NullAway") // The listener only posts to the mailbox, which runs later.
  JmsMethods(AmqpChannel channel, Connection broker) {
    this.channel = channel;
    this.session = channel.session;
    this.broker = broker;
    this.client = channel.connection.jms;
    session.whenRefusedLate(this::refuseUnanswered, false);
  }

  void method(Method method, Decoder in) {
    long id = in.getLong();
    try {
      switch (method) {
        case JMS_SETTLE -> settle(JmsFields.Settlement.of(in.getByte()), in.getLong());
        case JMS_CREDIT -> {
          JmsConsumer consumer = consumers.get(in.getInt());
          if (consumer != null) {
            consumer.grant(in.getInt(), in.getInt());
          }
        }
        case JMS_EXPECT -> {
          publishId = id;
          notBeforeMs = in.getLong();
        }
        default -> {
          // A request sees the effect of all that came before it, on any channel.
          channel.connection.flow.flush();
          call(id, method, in);
        }
      }
    } catch (BrokerException e) {
      refuse(id, e);
    }
  }

  private void call(long id, Method method, Decoder in) {
    switch (method) {
      case JMS_ALLOW -> answer(id, client.allow(channel.connection, broker));
      case JMS_INSPECT ->
          answer(id, session.inspectQueue(in.getShortString()), JmsFields::putQueue);
      case JMS_DRAIN -> answer(id, completedFuture(consumer(in).drain()), Encoder::putBoolean);
      case JMS_PREPARE, JMS_COMMIT, JMS_ROLLBACK -> answer(id, client.finish(method, in));
      case JMS_RECOVER -> answer(id, broker.prepared(), JmsMethods::putBranches);
      case JMS_SUBSCRIBE -> answer(id, subscribe(in.getInt(), JmsFields.getSubscription(in)));
      case JMS_SYNC, JMS_CANCEL -> {
        apply(method, in);
        answer(id, session.caughtUp());
      }
      case JMS_RESOLVE -> answer(id, resolve(JmsFields.getBranch(in), in.getBoolean()));
      default -> {
        apply(method, in);
        answer(id, completedFuture(null));
      }
    }
  }

  private void apply(Method method, Decoder in) {
    switch (method) {
      case JMS_SYNC -> {}

      case JMS_RECALL -> consumer(in).recall(in.getLong());
      case JMS_CANCEL -> {
        JmsConsumer consumer = consumers.remove(in.getInt());
        if (consumer != null) {
          consumer.cancel();
        }
      }
      case JMS_EXPLAIN -> explain(in.getLong(), in.getLongString());
      case JMS_BEGIN -> client.begin(JmsFields.getId(in), broker);
      case JMS_ENLIST -> enlist(JmsFields.getId(in));
      default -> throw COMMAND_INVALID.because(method + " is not a request");
    }
  }

  void publish(Message arrived, boolean mandatory) {
    long id = publishId;
    long dueMs = notBeforeMs;
    publishId = JmsFields.UNANSWERED;
    notBeforeMs = 0;
    client.spend(arrived);
    Message message = JmsHeaders.onOurClock(arrived, System.currentTimeMillis());
    boolean answered = id != JmsFields.UNANSWERED;
    try {
      if (!answered && !enlisted) {
        session.publish(message, mandatory, dueMs);
        return;
      }
      channel.flush();
      // The client hears of an answered refusal and may go on. Any other dooms the transaction.
      count(answered ? 1 : 0);
      CompletableFuture<Void> sent =
          answered
              ? session.send(message, mandatory, dueMs)
              : session.post(message, mandatory, dueMs);
      count(answered || sent.isCompletedExceptionally() ? 0 : 1);
      answer(id, sent);
    } catch (BrokerException e) {
      refuse(id, e);
    }
  }

  void flush() {
    session.flush(this);
  }

  @Override
  public void returned(Message message) {
    BrokerException refusal = NO_ROUTE.because("no queue is bound to " + message.address());
    if (channel.connection.isOnItsThread()) {
      refuse(JmsFields.UNANSWERED, refusal);
    } else {
      refuseUnanswered(refusal);
    }
  }

  @Override
  public void settled(long first, long last, boolean accepted) {
    if (!accepted) {
      refuseUnanswered(
          PRECONDITION_FAILED.because("a queue refused " + (last - first + 1) + " messages"));
    }
  }

  private void refuseUnanswered(BrokerException refusal) {
    channel.connection.mailbox.execute(() -> sendRefusal(JmsFields.UNANSWERED, refusal));
  }

  void onLastAttempt(Delivery delivery) {
    if (lastAttempts.size() == MAX_LAST_ATTEMPTS) {
      lastAttempts.remove();
    }
    lastAttempts.add(delivery);
  }

  void pause() {
    consumers.values().forEach(JmsConsumer::pause);
  }

  /** Leaves the transaction, which outlives the channel. */
  void end() {
    session.enlist(null);
    lastAttempts.clear();
  }

  private void settle(JmsFields.Settlement settlement, long tag) {
    if (settlement == JmsFields.Settlement.RELEASE) {
      session.release(tag);
      return;
    }
    try {
      checkTransactionIsKnown();
      if (settlement == JmsFields.Settlement.ACK) {
        session.ack(tag, false);
      } else {
        session.nack(tag, false, settlement == JmsFields.Settlement.REQUEUE);
      }
      count(1);
    } catch (BrokerException over) {
      // The client no longer holds it, so it goes back as in a rollback.
      session.enlist(null);
      try {
        session.nack(tag, false, true);
      } finally {
        session.enlist(transaction == null ? null : transaction.transaction);
      }
    }
  }

  private CompletableFuture<Void> subscribe(int id, SubscriptionSpec spec) {
    if (consumers.containsKey(id)) {
      throw PRECONDITION_FAILED.because("the consumer id " + id + " is in use");
    }
    JmsConsumer consumer = new JmsConsumer(channel, this, id, spec);
    consumers.put(id, consumer);
    return consumer.started();
  }

  private JmsConsumer consumer(Decoder in) {
    int id = in.getInt();
    JmsConsumer consumer = consumers.get(id);
    if (consumer == null) {
      throw NOT_FOUND.because("no consumer " + id);
    }
    return consumer;
  }

  private void explain(long tag, String cause) {
    lastAttempts.stream()
        .filter(last -> last.tag() == tag)
        .forEach(last -> last.explainFailure(cause));
  }

  private void enlist(UUID id) {
    enlisted = !id.equals(JmsFields.NO_TRANSACTION);
    transaction = enlisted ? client.transactions.find(id) : null;
    session.enlist(transaction == null ? null : transaction.transaction);
  }

  /** Work for a transaction that is over must not take effect by itself. */
  private void checkTransactionIsKnown() {
    if (enlisted && transaction == null) {
      throw JmsTransactions.rolledBack("it timed out, or its connection was lost");
    }
  }

  private void count(int operations) {
    checkTransactionIsKnown();
    if (transaction != null) {
      transaction.operations.addAndGet(operations);
    }
  }

  private CompletableFuture<Void> resolve(BranchId id, boolean commit) {
    return broker
        .prepared()
        .thenComposeAsync(
            branches -> {
              Transaction branch = branches.get(id);
              if (branch == null) {
                throw NOT_FOUND.because("no prepared branch " + id);
              }
              return commit ? branch.commit() : branch.rollback();
            },
            channel.connection.mailbox);
  }

  private static void putBranches(Encoder out, Map<BranchId, Transaction> branches) {
    branches.keySet().forEach(id -> JmsFields.putBranch(out, id));
  }

  private void answer(long id, CompletableFuture<Void> done) {
    answer(id, done, (out, nothing) -> {});
  }

  /** Answers at once if it can, since a client takes an answer as a mark among its deliveries. */
  private <T> void answer(long id, CompletableFuture<T> result, BiConsumer<Encoder, T> writer) {
    if (!result.isDone()) {
      channel.connection.mailbox.after(result, (value, failure) -> answer(id, result, writer));
      return;
    }
    try {
      T value = result.join();
      if (id != JmsFields.UNANSWERED && !channel.hasEnded()) {
        Encoder out = new Encoder().putLong(id);
        writer.accept(out, value);
        channel.send(Method.JMS_OK, out);
      }
    } catch (CompletionException e) {
      refuse(id, BrokerException.from(e));
    }
  }

  private void refuse(long id, BrokerException refusal) {
    if (!enlisted || id != JmsFields.UNANSWERED) {
      sendRefusal(id, refusal);
    } else if (transaction != null) {
      transaction.failure = String.valueOf(refusal.getMessage());
    }
  }

  private void sendRefusal(long id, BrokerException refusal) {
    if (!channel.hasEnded()) {
      channel.send(
          Method.JMS_REFUSED,
          new Encoder()
              .putLong(id)
              .putShort(refusal.code().number())
              .putLongString("%.1000s".formatted(refusal.getMessage())));
    }
  }
}
