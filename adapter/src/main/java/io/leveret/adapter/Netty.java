package io.leveret.adapter;

/** The RAR's own copy of Netty, which must go when the RAR does. */
final class Netty {
  private static final String FLIGHT_RECORDER = "io.netty.jfr.enabled";

  private Netty() {}

  /**
   * Netty leaves a listener with the JVM's flight recorder, which would keep the RAR's classes for
   * ever. It reads the switch once, so the server's other copies of Netty keep their default.
   */
  static void loadWithoutFlightRecorder() {
    if (System.getProperties().putIfAbsent(FLIGHT_RECORDER, "false") == null) {
      try {
        Class.forName("io.netty.util.internal.PlatformDependent");
      } catch (ClassNotFoundException e) {
        throw new IllegalStateException("The RAR has no Netty", e);
      } finally {
        System.clearProperty(FLIGHT_RECORDER);
      }
    }
  }
}
