package io.leveret.broker.engine.topology;

import io.leveret.broker.session.BrokerException;
import io.leveret.broker.store.JournalFuzzer;
import io.leveret.broker.store.MangledFolder;
import io.leveret.broker.store.MangledFolder.Part;
import java.io.IOException;

/** Damages the journal's definitions behind their checksums. */
public final class CatalogFuzzer {
  private CatalogFuzzer() {}

  public static void fuzzerInitialize() {
    JournalFuzzer.fuzzerInitialize();
  }

  public static void fuzzerTestOneInput(byte[] edits) throws IOException {
    try {
      JournalFuzzer.use(MangledFolder.of(edits, Part.DEFINITION));
    } catch (BrokerException refused) {
      if (!refused.getMessage().endsWith("vhost / not found")) { // It may have another name now.
        throw refused;
      }
    }
  }
}
