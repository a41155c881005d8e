package io.leveret.adapter;

/** The RAR's own copy of Netty, which must go when the RAR does. */
final class Netty {
  private static final String FLIGHT_RECORDER = "io.netty.jfr.enabled";

  private Netty() {}

  static void load() {
    try {
      loadWithoutFlightRecorder();
      loadForTheFinalizer("io.netty.buffer.AdaptivePoolingAllocator");
      loadForTheFinalizer("io.netty.util.concurrent.ConcurrentSkipListIntObjMultimap");
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException("The RAR lacks the Netty that it was built with", e);
    }
  }

  /**
   * Netty leaves a listener with the JVM's flight recorder, which would keep the RAR's classes for
   * ever. It reads the switch once, so the server's other copies of Netty keep their default.
   */
  private static void loadWithoutFlightRecorder() throws ClassNotFoundException {
    if (System.getProperties().putIfAbsent(FLIGHT_RECORDER, "false") == null) {
      try {
        Class.forName("io.netty.util.internal.PlatformDependent");
      } finally {
        System.clearProperty(FLIGHT_RECORDER);
      }
    }
  }

  /** A finalizer frees Netty's direct memory, when the server has closed the RAR's jars. */
  private static void loadForTheFinalizer(String outerClass) throws ClassNotFoundException {
    Class<?>[] unused =
        Class.forName(outerClass, false, Netty.class.getClassLoader()).getDeclaredClasses();
  }
}
