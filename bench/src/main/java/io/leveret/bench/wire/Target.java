package io.leveret.bench.wire;

/**
 * A broker under test, on loopback.
 *
 * @param tlsPort where it speaks TLS, with a certificate that this JVM's trust store has
 */
public record Target(String name, int port, int tlsPort) {
  /** Reads {@code NAME:PORT:TLS_PORT}. */
  public static Target parse(String text) {
    String[] parts = text.split(":", -1);
    return new Target(parts[0], Integer.parseInt(parts[1]), Integer.parseInt(parts[2]));
  }

  public boolean is(String broker) {
    return name.equals(broker);
  }
}
