package io.leveret.bench.wire;

/**
 * A broker under test, on loopback.
 *
 * @param tlsPort where it speaks TLS, with a certificate that this JVM's trust store has
 * @param homePort the node of its cluster on which a flow declares its queues
 */
public record Target(String name, int port, int tlsPort, int homePort) {
  public Target(String name, int port) {
    this(name, port, 0, port);
  }

  /** Reads {@code NAME:PORT:TLS_PORT[:HOME_PORT]}. */
  public static Target parse(String text) {
    String[] parts = text.split(":", -1);
    return new Target(
        parts[0],
        Integer.parseInt(parts[1]),
        Integer.parseInt(parts[2]),
        Integer.parseInt(parts[parts.length > 3 ? 3 : 1]));
  }

  public Target home() {
    return new Target(name, homePort);
  }

  public boolean is(String broker) {
    return name.equals(broker);
  }
}
