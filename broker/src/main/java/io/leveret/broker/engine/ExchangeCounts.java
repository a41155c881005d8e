package io.leveret.broker.engine;

import io.leveret.broker.engine.routing.Exchange;
import io.leveret.broker.engine.stats.Tally;
import java.util.HashMap;
import java.util.Map;

/** One session's publishes by exchange, handed to the exchanges once a batch. For one thread. */
final class ExchangeCounts {
  private static final int MAX_KEPT = 16;

  private final Map<Exchange, Tally> pending = new HashMap<>();

  Tally of(Exchange exchange) {
    return pending.computeIfAbsent(exchange, first -> new Tally());
  }

  /** Hands the counts over, and tells whether the tallies that were given out are still in use. */
  boolean flush() {
    pending.forEach(Exchange::absorb);
    if (pending.size() <= MAX_KEPT) {
      return true;
    }
    pending.clear();
    return false;
  }
}
