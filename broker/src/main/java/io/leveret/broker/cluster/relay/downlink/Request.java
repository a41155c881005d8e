package io.leveret.broker.cluster.relay.downlink;

import io.leveret.broker.cluster.relay.Ask;
import io.leveret.broker.cluster.relay.RelayFields;
import io.leveret.broker.cluster.relay.Reply;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Foreseen;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;

/** One request from a node, and the ways of answering it. For its line's loop. */
record Request(Downlink link, Ask ask, long number, long target, Decoder in) {

  /** Sends a reply that the next leader must repeat if the node has missed it. */
  void note(Encoder reply) {
    link.outbox.open().putRaw(reply.toBytes());
    if (ask.repeat == Ask.Repeat.UNLESS_DONE) {
      link.progress.keep(number, reply);
    }
  }

  Encoder reply(Reply kind) {
    return kind.about(number, new Encoder());
  }

  void refuse(BrokerException refusal) {
    note(RelayFields.putRefusal(reply(Reply.REFUSED), refusal));
  }

  /**
   * Throws the refusal in an outcome. The engine knows each at once; any later failure is the
   * store's, which ends the line.
   */
  static void check(CompletableFuture<?> outcome) {
    if (outcome.isCompletedExceptionally()) {
      BrokerException.await(outcome);
    }
  }

  /** The result of a change must be known at once, so that it goes into the same round. */
  <T> void answer(CompletableFuture<T> result, BiConsumer<Encoder, T> writer) {
    check(result);
    if (result instanceof Foreseen<T> || result.isDone()) {
      Encoder out = new Encoder();
      writer.accept(out, result instanceof Foreseen<T> early ? early.value() : result.join());
      note(reply(Reply.RESULT).putLongBytes(out.toBytes()));
      return;
    }
    link.mailbox.after(
        result,
        (value, failure) -> {
          if (failure == null) {
            answer(result, writer);
          } else {
            RelayFields.putRefusal(
                link.outbox.add(Reply.REFUSED, number), BrokerException.from(failure));
          }
        });
  }
}
