package io.leveret.broker.engine;

import static io.leveret.broker.session.ReplyCode.INTERNAL_ERROR;
import static io.leveret.broker.session.ReplyCode.NO_ROUTE;
import static io.leveret.broker.session.ReplyCode.PRECONDITION_FAILED;

import io.leveret.broker.engine.queue.Batch;
import io.leveret.broker.message.Message;
import io.leveret.broker.session.PublishListener;
import io.leveret.broker.store.Store;
import java.util.concurrent.CompletableFuture;

/** Reports what became of an applied batch's publishes, in runs. */
final class Confirms {
  private Confirms() {}

  @SuppressWarnings("FutureReturnValueIgnored") // The listener hears of a failure.
  static void report(
      Batch batch, long firstNumber, CompletableFuture<Void> synced, PublishListener listener) {
    for (int from = 0, to; from < batch.publishCount(); from = to + 1) {
      Batch.Fate fate = batch.fate(from);
      to = from;
      while (to + 1 < batch.publishCount() && batch.fate(to + 1) == fate) {
        to++;
      }
      long first = firstNumber + from;
      long last = firstNumber + to;
      if (fate == Batch.Fate.AWAITS_SYNC) {
        synced.whenComplete((done, failure) -> listener.settled(first, last, failure == null));
      } else {
        listener.settled(first, last, fate == Batch.Fate.ACCEPTED);
      }
    }
  }

  /** Turns the report on one message into a future. */
  static final class Single implements PublishListener {
    final CompletableFuture<Void> outcome = new CompletableFuture<>();
    private final Store journal;

    Single(Store journal) {
      this.journal = journal;
    }

    @Override
    public void returned(Message message) {
      outcome.completeExceptionally(NO_ROUTE.because("no queue is bound to " + message.address()));
    }

    @Override
    public void settled(long first, long last, boolean accepted) {
      if (accepted) {
        outcome.complete(null);
      } else {
        outcome.completeExceptionally(
            journal.isStopped()
                ? INTERNAL_ERROR.because("the store has stopped; the broker's log says why")
                : PRECONDITION_FAILED.because("a queue is full, and refused the message"));
      }
    }
  }
}
