package io.leveret.broker.cluster.relay.uplink;

import io.leveret.broker.cluster.relay.Ask;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.session.BrokerException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One request, from when it is made until its outcome is known. */
class Call {
  static final Decoder NOTHING = new Decoder(new byte[0]);

  /** Stands for no line in particular. */
  static final int ANY_LINE = -1;

  final long target;
  final CompletableFuture<Decoder> outcome = new CompletableFuture<>();
  final Ask ask;
  final Encoder body;
  long number;

  /** What it counts for in flow control. */
  long cost;

  /** The line whose deliveries it settles, without which it is void. */
  int line = ANY_LINE;

  Call(Ask ask, long target, Encoder body) {
    this.ask = ask;
    this.target = target;
    this.body = body;
  }

  /** It has taken effect. This runs under the monitor, before any later reply is read. */
  void succeeded(Decoder result) {}

  /** One of its messages reached no queue. */
  void returned(int place) {}

  void nacked(int firstPlace, int lastPlace) {}

  /** It is over, and none of its replies is still to come. */
  void finish(@Nullable Decoder result, @Nullable BrokerException refusal) {
    if (refusal != null) {
      outcome.completeExceptionally(refusal);
    } else {
      outcome.complete(result);
    }
  }
}
