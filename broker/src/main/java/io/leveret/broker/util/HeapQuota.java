package io.leveret.broker.util;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Caps the number of things that the memory budget does not count, by the size of the heap. A
 * client that leaks them is then refused, where it would otherwise take the whole JVM down.
 * Thread-safe.
 */
public final class HeapQuota {
  /** Several times what a queue or a channel takes. */
  private static final long BYTES_EACH = 16 << 10;

  private final String things;
  private final long limit = Runtime.getRuntime().maxMemory() / BYTES_EACH;
  private final AtomicLong count = new AtomicLong();

  public HeapQuota(String things) {
    this.things = things;
  }

  /** Returns how many connections the heap allows. Each has buffers, and so counts as four. */
  public static long connections() {
    return Runtime.getRuntime().maxMemory() / (4 * BYTES_EACH);
  }

  public void add(int change) {
    count.addAndGet(change);
  }

  /** Tells whether there is no room for another, beyond some that are planned. */
  public boolean isFull(int planned) {
    return count.get() + planned >= limit;
  }

  public String refusal() {
    return "this JVM's heap has room for %d %s: remove some, or raise -Xmx"
        .formatted(limit, things);
  }
}
