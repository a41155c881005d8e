package io.leveret.broker.util;

/**
 * Decides whether an idle thread looks for work again before it sleeps. Waking a thread takes
 * longer than most requests do, so it is worth a few microseconds of waiting, but only while work
 * has been coming that soon. Under slower traffic, and when idle, it never spins. For one thread.
 */
public final class Spinner {
  private static final long SPIN_NS = 60_000;

  /** Longer than the spin, since it includes the time that waking took. */
  private static final long SHORT_SLEEP_NS = SPIN_NS * 3 / 2;

  private long idleSinceNs;
  private boolean idle;
  private boolean pays;

  /**
   * Tells, when there is no work, whether to look again at once. It lets other threads run first.
   */
  @SuppressWarnings("ThreadPriorityCheck") // Nothing relies on the yield; it only gives way.
  public boolean looksAgain() {
    long nowNs = System.nanoTime();
    idleSinceNs = idle ? idleSinceNs : nowNs;
    idle = true;
    if (!pays || nowNs - idleSinceNs > SPIN_NS) {
      return false;
    }
    Thread.yield();
    return true;
  }

  /** Notes that work has come. */
  public void found() {
    if (idle) {
      idle = false;
      pays = System.nanoTime() - idleSinceNs < SHORT_SLEEP_NS;
    }
  }
}
