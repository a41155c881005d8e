package io.leveret.broker.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Any text is refused as a list of addresses, or gives addresses that read back as themselves. */
public final class BrokerUriFuzzer {
  private BrokerUriFuzzer() {}

  public static void fuzzerTestOneInput(byte[] data) {
    RemoteConnector connector;
    try {
      connector = new RemoteConnector(new String(data, UTF_8));
    } catch (IllegalArgumentException refused) {
      if (refused.getClass() != IllegalArgumentException.class) {
        throw refused;
      }
      return;
    }
    if (!new RemoteConnector(connector.toString()).toString().equals(connector.toString())) {
      throw new AssertionError(connector + " does not read back");
    }
  }
}
