package io.leveret.broker.salvage;

import io.leveret.broker.message.MalformedDataException;
import io.leveret.broker.simulation.FaultyDisk;
import io.leveret.broker.store.JournalFuzzer;
import io.leveret.broker.store.MangledFolder;
import io.leveret.broker.store.MangledFolder.Part;
import io.leveret.broker.store.UnreadableJournalException;
import java.io.IOException;
import java.util.Random;

/** Salvages folders with damage behind their checksums, and opens the result. */
public final class SalvageFuzzer {
  private SalvageFuzzer() {}

  public static void fuzzerInitialize() {
    JournalFuzzer.fuzzerInitialize();
  }

  public static void fuzzerTestOneInput(byte[] edits) throws IOException {
    FaultyDisk saved = new FaultyDisk(new Random(1));
    Part[] parts = {Part.RECORD, Part.STREAM_HEADER, Part.CHUNK, Part.STREAM_INDEX};
    if (salvage(MangledFolder.of(edits, Part.JOURNAL_HEADER, parts), saved)) {
      JournalFuzzer.readAll(saved);
    }
    // What a definition means is beyond it, so here it need only end in order.
    salvage(MangledFolder.of(edits, Part.DEFINITION), new FaultyDisk(new Random(1)));
  }

  private static boolean salvage(FaultyDisk from, FaultyDisk to) throws IOException {
    try {
      new Salvage(from).into(to);
      return true;
    } catch (UnreadableJournalException refused) {
      if (refused.isOfNewerFormat() || refused.getCause() instanceof MalformedDataException) {
        return false;
      }
      throw refused;
    }
  }
}
