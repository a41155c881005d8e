package io.leveret.broker.cluster.relay.uplink;

import static io.leveret.broker.session.ReplyCode.PRECONDITION_FAILED;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.leveret.broker.cluster.relay.Ask;
import io.leveret.broker.cluster.relay.RelayFields;
import io.leveret.broker.message.Address;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.Message;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.window.Supply;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One session's single sends. A caller that does not wait for the leader must still hear at once
 * that its destination is missing, so the first message to an address is tried out. For the
 * session's thread.
 */
final class Sender {
  private static final CompletableFuture<Void> DONE = completedFuture(null);
  private static final long TRUSTED_NS = TimeUnit.SECONDS.toNanos(1);
  private static final int MAX_TRIED = 256;

  private final RelaySession session;

  /** When each address was last found to work. Any refusal empties it. */
  private final Map<Address, Long> tried = new ConcurrentHashMap<>();

  private volatile @Nullable BrokerException unreported;

  Sender(RelaySession session) {
    this.session = session;
  }

  /**
   * Sends outside a transaction.
   *
   * @param awaited whether the caller hears the outcome, and not the next sender
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The callback keeps a refusal.
  CompletableFuture<Void> send(RelayFields.Publish publish, boolean awaited) {
    BrokerException earlier = unreported;
    if (earlier != null) {
      unreported = null;
      throw PRECONDITION_FAILED.because("an earlier message was refused: " + earlier.reason());
    }
    if (session.connection.mayWait) {
      BrokerException.await(tryOut(publish));
    }
    Call call = new Call(Ask.SEND, session.id, publish.writeTo(new Encoder(publish.bytes())));
    call.cost = Supply.cost(publish.message());
    CompletableFuture<Void> sent = session.uplink.submit(call).thenAccept(done -> {});
    sent.exceptionally(
        refusal -> {
          tried.clear();
          unreported = awaited ? unreported : BrokerException.from(refusal);
          return null;
        });
    return awaited ? sent : DONE;
  }

  /** Fails as a send would, unless its address has worked a moment ago. */
  CompletableFuture<Void> tryOut(RelayFields.Publish publish) {
    Message message = publish.message();
    long nowNs = System.nanoTime();
    if (nowNs - tried.getOrDefault(message.address(), nowNs - TRUSTED_NS) < TRUSTED_NS
        && message.body().length <= session.uplink.maxMessageBytes) {
      return DONE;
    } else if (tried.size() >= MAX_TRIED) {
      tried.clear();
    }
    return session
        .uplink
        .ask(Ask.TRY_SEND, session.id, publish.writeTo(new Encoder(publish.bytes())))
        .thenRun(() -> tried.put(message.address(), nowNs));
  }

  void distrust() {
    tried.clear();
  }
}
