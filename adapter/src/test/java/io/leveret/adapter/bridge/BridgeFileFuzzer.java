package io.leveret.adapter.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.jms.JMSException;
import java.io.IOException;

/** Feeds any text to the reader of the bridges file. It must refuse it, or give usable bridges. */
public final class BridgeFileFuzzer {
  private static final String VALID = "b.factory = f\nb.from = queue:far\n";

  private BridgeFileFuzzer() {}

  public static void fuzzerTestOneInput(byte[] data) throws IOException, JMSException {
    String text = new String(data, UTF_8);
    read(text);
    read(VALID + "b.to = " + text);
  }

  private static void read(String text) throws IOException, JMSException {
    try {
      for (BridgeSpec spec : BridgeFile.parse(text)) {
        if (spec.batch() < 1
            || !Provider.isTheirs(spec.theirs())
            || spec.ours().location().entity().isEmpty()
            || spec.name().matches(".*[./].*")) {
          throw new AssertionError("The bridge " + spec + " cannot run");
        }
      }
    } catch (IllegalArgumentException e) {
      // A subclass, such as NumberFormatException, would be some library's words.
      if (e.getClass() != IllegalArgumentException.class || e.getMessage() == null) {
        throw e;
      }
    }
  }
}
