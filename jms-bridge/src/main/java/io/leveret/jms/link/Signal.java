package io.leveret.jms.link;

import io.leveret.broker.util.Spinner;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Wakes the one thread that waits on it. Raising it takes no lock, as the broker demands. */
public final class Signal {
  public static final long FOR_EVER = Long.MAX_VALUE;

  private final Spinner spinner = Spinner.brief();
  private volatile boolean raised;
  private volatile @Nullable Thread waiter;

  public void raise() {
    raised = true;
    LockSupport.unpark(waiter);
  }

  /** Waits until it is raised, and lowers it. Returns false after the time, or an interrupt. */
  public boolean await(long nanos) {
    Thread self = Thread.currentThread();
    long start = System.nanoTime();
    while (!raised && nanos > 0 && spinner.looksAgain()) {
      Thread.onSpinWait();
    }
    waiter = self;
    try {
      while (!raised) {
        long left = nanos - (System.nanoTime() - start);
        if (left <= 0 || self.isInterrupted()) {
          return false;
        }
        LockSupport.parkNanos(this, left);
      }
      raised = false;
      return true;
    } finally {
      waiter = null;
      spinner.found();
    }
  }
}
