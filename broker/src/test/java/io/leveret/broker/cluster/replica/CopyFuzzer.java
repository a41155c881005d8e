package io.leveret.broker.cluster.replica;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.simulation.FaultyDisk;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.Set;

/**
 * Takes any bytes as a peer's list of files, and as each part of them. Only data files may come.
 */
public final class CopyFuzzer {
  private static final String OWN = "journal-own";

  private CopyFuzzer() {}

  public static List<byte[]> samples() {
    // Read as a part, a listing gives its first name.
    Encoder listing = new Encoder().putLongString("journal-1.seg").putLong(13);
    return List.of(listing.putLongString("stream-1-0.seg").putLong(26).toBytes());
  }

  public static void fuzzerTestOneInput(byte[] data) throws IOException {
    FaultyDisk disk = new FaultyDisk(new Random(0));
    disk.put(OWN, new byte[1]);
    Backfill backfill =
        new Backfill(
            (peer, topic, question) -> completedFuture(new Decoder(data)), index -> List.of("b"));
    backfill.entries(1);
    boolean copied = backfill.copy(1, disk, 4 << 10, () -> false);
    FolderSwap.finish(disk);
    Set<String> files = disk.contents().keySet();
    if (copied
        ? files.isEmpty() || !files.stream().allMatch(name -> name.matches("\\w+-[\\w.-]+"))
        : !files.equals(Set.of(OWN))) {
      throw new AssertionError("the folder has " + files);
    }
  }
}
