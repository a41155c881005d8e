package io.leveret.broker.session.window;

import io.leveret.broker.message.Message;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Asks for one message at a time, and for more at once the longer its consumer keeps up. So a fast
 * consumer never waits for the network, and a slow one keeps nothing from the others.
 */
public final class Demand {
  /** So many quick requests are for one message, and each further one for twice as many. */
  private static final int SINGLE_REQUESTS = 8;

  private static final long QUICK_NS = TimeUnit.MILLISECONDS.toNanos(20);

  /** Credit for {@link Supply#grant}. */
  public record Credit(int messages, int bytes) {}

  private final boolean eager;
  private int quickRequests;
  private long requestedAtNs;

  /** Deliveries that were asked for and have not been polled. */
  private int expected;

  private int polledBytes;

  /**
   * Starts with nothing asked for.
   *
   * @param eager whether to ask for a full window from the start, as a prefetch limit applies
   */
  public Demand(boolean eager) {
    this.eager = eager;
  }

  /** Returns the credit to grant after a poll that gave this, if any is due. */
  public @Nullable Credit afterPoll(@Nullable Message polled) {
    if (polled != null) {
      expected--;
      polledBytes += Supply.cost(polled);
    }
    boolean low = polled == null ? expected == 0 : window() > 1 && expected <= window() / 2;
    if (!low && polledBytes < Supply.WINDOW_BYTES / 2) {
      return null;
    }
    if (low) {
      long now = System.nanoTime();
      boolean quick = now - requestedAtNs < QUICK_NS;
      quickRequests = Math.max(0, quickRequests + (!quick ? -1 : window() < Supply.WINDOW ? 1 : 0));
      requestedAtNs = now;
    }
    Credit credit = new Credit(low ? Math.max(0, window() - expected) : 0, polledBytes);
    expected += credit.messages;
    polledBytes = 0;
    return credit;
  }

  /** Tells whether the other end has credit, or has used it for deliveries that wait here. */
  public boolean isOpen() {
    return expected > 0;
  }

  /**
   * Notes that the credit is gone.
   *
   * @param keptUp whether the consumer had only run dry, and so has not shown itself to be slow
   */
  public void withdraw(boolean keptUp) {
    quickRequests = keptUp ? quickRequests : 0;
    expected = 0;
    polledBytes = 0;
  }

  private int window() {
    return eager ? Supply.WINDOW : 1 << Math.max(0, quickRequests - SINGLE_REQUESTS);
  }
}
