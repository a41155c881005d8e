package io.leveret.broker.cluster.relay.uplink;

import static io.leveret.broker.session.ReplyCode.CHANNEL_ERROR;

import io.leveret.broker.amqp.wire.JmsFields;
import io.leveret.broker.cluster.relay.Ask;
import io.leveret.broker.cluster.relay.RelayFields;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.Message;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.PublishListener;
import io.leveret.broker.session.Subscription;
import io.leveret.broker.session.SubscriptionListener;
import io.leveret.broker.session.SubscriptionSpec;
import io.leveret.broker.session.Transaction;
import io.leveret.broker.session.window.Supply;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gathers a session's batch, and keeps what a new leader must be told of the session. */
final class RelaySession extends RelayTopology {
  final Receipts ledger;
  final Sender sender;
  private final Set<RelaySubscription> subscriptions = ConcurrentHashMap.newKeySet();
  private final List<RelayFields.Publish> batch = new ArrayList<>();
  private final List<Receipts.Settled> settled = new ArrayList<>();

  /** The owner, and each part of a transaction that is not over. */
  private final AtomicInteger users = new AtomicInteger(1);

  private @Nullable RelayTransaction transaction;
  private long batchBytes;
  private long nextPublishNumber = 1;
  private boolean closed;

  // The uplink's monitor guards the rest.
  private int channel;
  private boolean confirms;
  private int prefetch;
  private Consumer<BrokerException> lateRefusals = refusal -> {};
  private boolean refusalIsFatal;
  private @Nullable BrokerException broken;

  @SuppressWarnings("NullAway") // The sender only keeps its reference to the session.
  RelaySession(RelayConnection connection) {
    super(connection);
    this.ledger = new Receipts(uplink, id);
    this.sender = new Sender(this);
  }

  void open() {
    configure(() -> uplink.sessions.put(id, this));
  }

  private void configure(Runnable change) {
    synchronized (uplink) {
      change.run();
      uplink.tell(Ask.SESSION, id, setUp());
    }
  }

  /** Tells a new leader of it. The monitor must be held, as for the next two. */
  void rebuild() {
    uplink.rebuild(Ask.SESSION, id, setUp());
  }

  /** No leader has it. */
  void lose() {
    uplink.sessions.remove(id);
    subscriptions.forEach(RelaySubscription::lose);
  }

  void refusedLate(BrokerException refusal) {
    if (broken == null) {
      broken = refusalIsFatal ? refusal : null;
      Consumer<BrokerException> listener = lateRefusals;
      uplink.outcomes.add(() -> listener.accept(refusal));
    }
  }

  private Encoder setUp() {
    Encoder out = new Encoder().putLong(connection.id).putInt(channel).putBoolean(confirms);
    out.putInt(prefetch).putBoolean(refusalIsFatal);
    return broken == null ? out : RelayFields.putRefusal(out, broken);
  }

  void retain() {
    users.incrementAndGet();
  }

  void release() {
    if (users.decrementAndGet() == 0) {
      uplink.close(Ask.CLOSE, id, uplink.sessions);
      connection.forget(this);
    }
  }

  /** Call this before a requeue, so that its deliveries come again ahead of later ones. */
  void recallAhead() {
    subscriptions.forEach(RelaySubscription::recallAhead);
  }

  /** Tells whether the subscription was still there. */
  boolean forget(RelaySubscription subscription) {
    return subscriptions.remove(subscription);
  }

  @Override
  void changed() {
    sender.distrust();
  }

  @Override
  void checkOpen() {
    connection.checkOpen();
    if (closed) {
      throw CHANNEL_ERROR.because("the session is closed");
    }
  }

  @Override
  public void publish(Message message, boolean mandatory, long notBeforeMs) {
    checkOpen();
    RelayFields.Publish publish =
        new RelayFields.Publish(
            message,
            mandatory ? RelayFields.IfUnroutable.RETURN : RelayFields.IfUnroutable.DROP,
            notBeforeMs);
    if (transaction != null) {
      transaction.publish(this, publish);
    } else {
      batch.add(publish);
      batchBytes += Supply.cost(message);
    }
  }

  @Override
  public long batchBytes() {
    return batchBytes;
  }

  @Override
  public void ack(long tag, boolean multiple) {
    settle(tag, multiple, JmsFields.Settlement.ACK);
  }

  @Override
  public void nack(long tag, boolean multiple, boolean requeue) {
    settle(tag, multiple, requeue ? JmsFields.Settlement.REQUEUE : JmsFields.Settlement.REJECT);
  }

  private void settle(long tag, boolean multiple, JmsFields.Settlement outcome) {
    if (transaction != null) {
      transaction.settle(this, tag, multiple, outcome);
    } else {
      ledger.settle(tag, multiple, outcome, settled);
    }
  }

  @Override
  public void release(long tag) {
    ledger.settle(tag, false, JmsFields.Settlement.RELEASE, settled);
  }

  @Override
  public void recover() {
    ledger.settle(0, true, JmsFields.Settlement.REQUEUE, settled);
  }

  @Override
  public void flush(PublishListener listener) {
    if (transaction != null && listener != PublishListener.NONE) {
      transaction.reportReturnsTo(listener);
    }
    // Publishes go first: a client may ack a message because it has passed it on.
    if (!batch.isEmpty()) {
      uplink.tell(new Publishing(id, batch, nextPublishNumber, listener));
      nextPublishNumber += batch.size();
      batch.clear();
      batchBytes = 0;
    }
    if (settled.stream().anyMatch(Receipts.Settled::goesBack)) {
      recallAhead();
    }
    ledger.send(settled);
  }

  @Override
  public CompletableFuture<Void> send(Message message, boolean mandatory, long notBeforeMs) {
    return send(message, mandatory, notBeforeMs, true);
  }

  @Override
  public CompletableFuture<Void> post(Message message, boolean mandatory, long notBeforeMs) {
    return send(message, mandatory, notBeforeMs, false);
  }

  private CompletableFuture<Void> send(
      Message message, boolean mandatory, long notBeforeMs, boolean awaited) {
    checkOpen();
    flush();
    RelayFields.Publish publish =
        new RelayFields.Publish(
            message,
            mandatory ? RelayFields.IfUnroutable.REFUSE : RelayFields.IfUnroutable.DROP,
            notBeforeMs);
    RelayTransaction joined = transaction;
    if (joined == null) {
      CompletableFuture<Void> sent = sender.send(publish, awaited);
      nextPublishNumber++;
      return sent;
    }
    CompletableFuture<Void> tried = sender.tryOut(publish);
    if (connection.mayWait) {
      BrokerException.await(tried);
    }
    joined.publish(this, publish);
    return tried.whenComplete(
        (done, refusal) -> {
          // If nobody hears of the refusal, it stays, so that the commit is refused too.
          if (refusal != null && awaited) {
            joined.withdraw(publish);
          }
        });
  }

  @Override
  public void enlist(@Nullable Transaction joined) {
    transaction = (RelayTransaction) joined;
  }

  @Override
  public void retract() {
    if (transaction != null) {
      transaction.retract();
      transaction = null;
    }
  }

  @Override
  public Subscription subscribe(SubscriptionSpec spec, SubscriptionListener listener) {
    checkOpen();
    RelaySubscription subscription = new RelaySubscription(this, spec, listener);
    subscriptions.add(subscription);
    subscription.open();
    if (connection.mayWait) {
      try {
        BrokerException.await(subscription.started());
      } catch (BrokerException refusal) {
        forget(subscription);
        throw refusal;
      }
    }
    return subscription;
  }

  @Override
  public void limitPrefetch(int deliveries) {
    configure(() -> prefetch = deliveries);
  }

  @Override
  public void checkConsumerTimeout() {
    if (!ledger.isEmpty()) {
      uplink.tell(Ask.CHECK_TIMEOUT, id, new Encoder(0));
    }
  }

  @Override
  public CompletableFuture<Void> caughtUp() {
    return uplink.ask(Ask.NOTHING, 0, new Encoder(0)).thenAccept(done -> {});
  }

  @Override
  public void whenRefusedLate(Consumer<BrokerException> listener, boolean fatal) {
    configure(
        () -> {
          lateRefusals = listener;
          refusalIsFatal = fatal;
        });
  }

  @Override
  public void describe(int number, boolean confirming) {
    configure(
        () -> {
          channel = number;
          confirms = confirming;
        });
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      flush();
      // Requeued messages must not go straight back to this session's own consumers.
      subscriptions.forEach(RelaySubscription::pause);
      recover();
      flush();
      subscriptions.forEach(RelaySubscription::cancel);
      release();
    }
  }
}
