package io.leveret.broker.cluster.replica;

import io.leveret.broker.message.MalformedDataException;
import io.leveret.broker.store.Changes;
import io.leveret.broker.store.StreamStep;
import java.util.List;

/** Feeds any bytes to the reader of a log entry's changes. */
public final class RoundFuzzer {
  private RoundFuzzer() {}

  public static List<byte[]> samples() {
    Changes changes = new Changes().define("name", new byte[3]).remove(1, 2, 3);
    changes.add(new StreamStep.Append(1, 2, List.of())).add(new StreamStep.Trim(1, 2, 3, 4));
    return Round.encode(List.of(changes.add(new StreamStep.Delete(1))));
  }

  public static void fuzzerTestOneInput(byte[] data) {
    if (data.length > 0) { // An empty entry is no round.
      try {
        Round.decode(data.length % 2 == 0 ? List.of(data) : List.of(data, data));
      } catch (MalformedDataException refused) {
        // As it should be.
      }
    }
  }
}
