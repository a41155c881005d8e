package io.leveret.broker.util;

/**
 * Decides whether an idle thread looks for work again before it sleeps. Waking a thread takes
 * longer than most requests do, so it is worth a moment of waiting, but only while work has been
 * coming that soon. Under slower traffic, and when idle, it never spins. For one thread.
 */
public final class Spinner {
  private final long spinNs;
  private long idleSinceNs;
  private boolean idle;
  private boolean pays;

  private Spinner(long spinNs) {
    this.spinNs = spinNs;
  }

  /** For a thread of which there may be many. */
  public static Spinner brief() {
    return new Spinner(60_000);
  }

  /** For the few threads that every synced send passes. On a fast disk it lasts until the next. */
  public static Spinner acrossSyncs() {
    return new Spinner(200_000);
  }

  /**
   * Tells, when there is no work, whether to look again at once. It lets other threads run first.
   */
  @SuppressWarnings("ThreadPriorityCheck") // Nothing relies on the yield; it only gives way.
  public boolean looksAgain() {
    long nowNs = System.nanoTime();
    idleSinceNs = idle ? idleSinceNs : nowNs;
    idle = true;
    if (!pays || nowNs - idleSinceNs > spinNs) {
      return false;
    }
    Thread.yield();
    return true;
  }

  /** Notes that work has come. */
  public void found() {
    if (idle) {
      idle = false;
      // With a margin for the time that waking took.
      pays = System.nanoTime() - idleSinceNs < spinNs * 3 / 2;
    }
  }
}
