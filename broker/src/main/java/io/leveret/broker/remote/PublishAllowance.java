package io.leveret.broker.remote;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.leveret.broker.amqp.wire.JmsFields;
import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.Message;
import io.leveret.broker.session.window.Supply;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that may be published on a wire before the broker is asked again. It bounds what waits
 * to be written. Leveret also reads that much whatever happens, so flow control never holds up the
 * acks behind it. Thread-safe.
 */
final class PublishAllowance {
  private static final CompletableFuture<Void> AVAILABLE = completedFuture(null);

  private final Wire wire;
  private final AtomicLong bytes = new AtomicLong();
  private final AtomicReference<@Nullable CompletableFuture<Void>> asked = new AtomicReference<>();
  private volatile @Nullable String alarm;
  private volatile CompletableFuture<Void> cleared = AVAILABLE;

  PublishAllowance(Wire wire) {
    this.wire = wire;
  }

  /** Completes when a message may be published, or the wire has ended. */
  CompletableFuture<Void> available() {
    long left = bytes.get();
    CompletableFuture<Void> more = left <= JmsFields.ALLOWANCE_BYTES / 2 ? ask() : AVAILABLE;
    return left > 0 || more.isDone() ? cleared : more;
  }

  void spend(Message message) {
    bytes.addAndGet(-Supply.cost(message));
  }

  @Nullable String alarm() {
    return alarm;
  }

  /** Called by the reader alone. */
  void alarm(@Nullable String reason) {
    alarm = reason;
    if (reason == null) {
      cleared.complete(null);
    } else if (cleared.isDone()) {
      cleared = new CompletableFuture<>();
    }
  }

  void end() {
    alarm(null);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Either outcome ends the wait.
  private CompletableFuture<Void> ask() {
    CompletableFuture<Void> granted = asked.get();
    if (granted != null) {
      return granted;
    }
    CompletableFuture<Void> mine = new CompletableFuture<>();
    if (!asked.compareAndSet(null, mine)) {
      return ask();
    }
    bytes.updateAndGet(left -> Math.max(0, left));
    WireChannel control = wire.control();
    // Any answer from RabbitMQ shows that it has read what came before.
    (wire.extended
            ? control.request(Method.JMS_ALLOW, new Encoder())
            : control.call(Method.BASIC_QOS, PlainSession.qos(0, false)))
        .whenComplete(
            (answer, failure) -> {
              bytes.addAndGet(JmsFields.ALLOWANCE_BYTES);
              asked.set(null);
              mine.complete(null);
            });
    wire.out.flushSoon();
    return mine;
  }
}
