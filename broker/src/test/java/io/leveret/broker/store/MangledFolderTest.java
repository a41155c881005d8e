package io.leveret.broker.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.leveret.broker.engine.topology.CatalogFuzzer;
import io.leveret.broker.salvage.SalvageFuzzer;
import io.leveret.broker.simulation.QuietLog;
import io.leveret.broker.store.stream.StreamFilesFuzzer;
import java.io.IOException;
import java.util.HexFormat;
import java.util.Random;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A seeded taste of each fuzzer of the data folder. */
@ExtendWith(QuietLog.class)
class MangledFolderTest {
  private static final int RUNS = 100;

  @Test
  void withoutEditsItIsTheFixture() throws IOException {
    assertThat(JournalFuzzer.readAll(MangledFolder.of(new byte[0], MangledFolder.Part.RECORD)))
        .isEqualTo(14);
  }

  @Test
  void damagedRecordsAreReadOrRefused() {
    feed(JournalFuzzer::fuzzerTestOneInput);
  }

  @Test
  void damagedDefinitionsAreReadOrRefused() {
    feed(CatalogFuzzer::fuzzerTestOneInput);
  }

  @Test
  void damagedStreamFilesAreReadOrRefused() {
    feed(StreamFilesFuzzer::fuzzerTestOneInput);
  }

  @Test
  void salvageGetsPastAllOfThem() {
    feed(SalvageFuzzer::fuzzerTestOneInput);
  }

  @Test
  void aCheckpointThatDoesNotFitItsFilesIsRefused() throws IOException {
    CatalogFuzzer.fuzzerTestOneInput(HexFormat.of().parseHex("386b6bcb"));
  }

  private static void feed(ThrowingConsumer<byte[]> fuzzer) {
    Random random = new Random(1);
    for (int i = 0; i < RUNS; i++) {
      byte[] edits = new byte[4 * (1 + i % 2)];
      random.nextBytes(edits);
      assertThatCode(() -> fuzzer.acceptThrows(edits))
          .as(HexFormat.of().formatHex(edits))
          .doesNotThrowAnyException();
    }
  }
}
