package io.leveret.broker.remote;

import static io.leveret.broker.session.ReplyCode.NOT_IMPLEMENTED;
import static io.leveret.broker.session.ReplyCode.NO_ROUTE;
import static io.leveret.broker.session.ReplyCode.PRECONDITION_FAILED;

import io.leveret.broker.message.Address;
import io.leveret.broker.message.Message;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.PublishListener;
import io.leveret.broker.session.Transaction;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A session's publishes: which of them are waited for, and who hears of a refusal that comes late.
 */
abstract class SendingSession extends DeclaringSession {
  private static final Logger LOG = System.getLogger(SendingSession.class.getName());
  private static final int MAX_PROVEN = 1_000;

  /** A message on its way out. */
  record Outgoing(Message message, boolean mandatory, long notBeforeMs) {}

  private final List<Outgoing> batch = new ArrayList<>();

  /** The queues and exchanges that have taken a message from this session. */
  private final Set<Object> proven = ConcurrentHashMap.newKeySet();

  private final AtomicReference<@Nullable BrokerException> lateRefusal = new AtomicReference<>();
  private final boolean confirmsAll;
  private volatile @Nullable Transaction transaction;
  private long published;

  SendingSession(RemoteConnection connection) {
    super(connection);
    this.confirmsAll = connection.connector.option("confirm_all", false);
  }

  /** Sends a message. Unless it is answered, the future is done, and a refusal comes late. */
  abstract CompletableFuture<?> transmit(Wire wire, Outgoing outgoing, boolean answered);

  @Override
  public final void publish(Message message, boolean mandatory, long notBeforeMs) {
    Outgoing outgoing = new Outgoing(message, mandatory, notBeforeMs);
    if (transaction == null) {
      wireFor(message);
      batch.add(outgoing);
    } else {
      CompletableFuture<?> unused = transmit(wireFor(message), outgoing, false);
    }
  }

  @Override
  public final CompletableFuture<Void> send(Message message, boolean mandatory, long notBeforeMs) {
    return send(new Outgoing(message, mandatory, notBeforeMs), true);
  }

  @Override
  public final CompletableFuture<Void> post(Message message, boolean mandatory, long notBeforeMs) {
    return send(new Outgoing(message, mandatory, notBeforeMs), confirmsAll);
  }

  /** The first message to a destination is waited for, so that its caller can declare that. */
  private CompletableFuture<Void> send(Outgoing outgoing, boolean answered) {
    Wire wire = wireFor(outgoing.message());
    BrokerException late = lateRefusal.get();
    if (late != null) {
      lateRefusal.set(null);
      throw PRECONDITION_FAILED.because(
          "this message was not sent, as an earlier non-persistent one was refused: "
              + late.getMessage());
    }
    Address address = outgoing.message().address();
    Object destination = address.exchange().isEmpty() ? address : address.exchange();
    if (!proven.contains(destination)) {
      wire.await(transmit(wire, outgoing, true));
      if (proven.size() >= MAX_PROVEN) {
        proven.clear();
      }
      proven.add(destination);
      return DONE;
    }
    CompletableFuture<?> sent = transmit(wire, outgoing, answered);
    if (!answered) {
      wire.out.flushSoon();
      return DONE;
    }
    wire.out.flush();
    return sent.handle(
        (accepted, failure) -> {
          if (failure != null) {
            proven.remove(destination);
            throw BrokerException.from(failure);
          }
          return null;
        });
  }

  @Override
  public final void enlist(@Nullable Transaction joined) {
    transaction = joined;
  }

  @Override
  public final void retract() {
    throw NOT_IMPLEMENTED.because("a remote session cannot retract; roll the transaction back");
  }

  final boolean hasBatch() {
    return !batch.isEmpty();
  }

  /** Sends what {@link #publish} has gathered. Returns are reported when they come. */
  @SuppressWarnings("FutureReturnValueIgnored") // The listener hears of both outcomes.
  final void sendBatch(PublishListener listener) {
    if (!batch.isEmpty()) {
      Wire wire = connection.awaitWire();
      List<Outgoing> going = List.copyOf(batch);
      batch.clear();
      for (Outgoing outgoing : going) {
        long number = ++published;
        transmit(wire, outgoing, listener != PublishListener.NONE)
            .whenComplete(
                (accepted, failure) -> {
                  boolean returned =
                      failure != null && BrokerException.from(failure).code() == NO_ROUTE;
                  if (returned) {
                    listener.returned(outgoing.message());
                  }
                  listener.settled(number, number, failure == null || returned);
                });
      }
      wire.out.flushSoon();
    }
  }

  /** Nobody waits for this refusal, so it is logged, and fails the next send. */
  final void refusedLate(BrokerException refusal) {
    proven.clear();
    if (lateRefusal.getAndSet(refusal) == null) {
      LOG.log(
          Level.WARNING, "The broker refused a non-persistent message: {0}", refusal.getMessage());
    }
  }

  final void forgetDestinations() {
    proven.clear();
  }

  final @Nullable Transaction transaction() {
    return transaction;
  }

  private Wire wireFor(Message message) {
    Wire wire = connection.awaitWire();
    wire.out.checkFits(message);
    return wire;
  }
}
