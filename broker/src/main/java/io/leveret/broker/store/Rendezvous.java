package io.leveret.broker.store;

import java.util.function.BooleanSupplier;

/**
 * Lets a consumer's commit share a sync with its publisher's next one. A sync of messages wakes
 * both, and the consumer is usually back first. Served at once, it would make the publisher wait
 * for two syncs every time. So it is held for a moment, as long as that has been paying. For one
 * thread.
 */
final class Rendezvous {
  /** From the end of the sync: about what waking a publisher and its next send take. */
  private static final long WAIT_NS = 60_000;

  private static final int MAX_SKIPS = 256;

  private long untilNs;
  private boolean open;

  /** How many chances are let pass after a wait in vain. It doubles with each in a row. */
  private int backOff;

  private int skips;

  /** Notes that a sync has answered publishers. */
  void publishersAnswered() {
    untilNs = System.nanoTime() + WAIT_NS;
    open = true;
  }

  /** Waits briefly for messages to join a request that has none. */
  @SuppressWarnings("ThreadPriorityCheck") // Nothing relies on the yield; it only gives way.
  void await(BooleanSupplier hasMessages) {
    boolean due = open && !hasMessages.getAsBoolean() && System.nanoTime() - untilNs < 0;
    open = false;
    if (!due || skips-- > 0) {
      return;
    }
    while (!hasMessages.getAsBoolean() && System.nanoTime() - untilNs < 0) {
      Thread.yield();
    }
    backOff = hasMessages.getAsBoolean() ? backOff / 2 : Math.min(MAX_SKIPS, 2 * backOff + 1);
    skips = backOff / 4;
  }
}
