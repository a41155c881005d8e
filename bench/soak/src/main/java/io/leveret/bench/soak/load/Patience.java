package io.leveret.bench.soak.load;

import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;

/** Waits for a condition, but not for ever. */
public final class Patience {
  private Patience() {}

  public static void await(String what, int seconds, Callable<Boolean> condition) throws Exception {
    long deadline = System.nanoTime() + seconds * 1_000_000_000L;
    while (!condition.call()) {
      if (System.nanoTime() - deadline > 0) {
        throw new TimeoutException("waited " + seconds + " s in vain until " + what);
      }
      Thread.sleep(100);
    }
  }
}
