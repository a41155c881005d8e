package io.leveret.broker.store.stream;

import io.leveret.broker.store.JournalFuzzer;
import io.leveret.broker.store.MangledFolder;
import io.leveret.broker.store.MangledFolder.Part;
import java.io.IOException;

/** Damages a stream's headers, chunks and index behind their checksums. */
public final class StreamFilesFuzzer {
  private StreamFilesFuzzer() {}

  public static void fuzzerInitialize() {
    JournalFuzzer.fuzzerInitialize();
  }

  public static void fuzzerTestOneInput(byte[] edits) throws IOException {
    JournalFuzzer.use(MangledFolder.of(edits, Part.STREAM_HEADER, Part.CHUNK, Part.STREAM_INDEX));
  }
}
