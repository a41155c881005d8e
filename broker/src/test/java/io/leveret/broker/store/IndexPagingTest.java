package io.leveret.broker.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.leveret.broker.message.Message;
import io.leveret.broker.simulation.FaultyDisk;
import io.leveret.broker.simulation.Node;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Lists that are many pages long, which the simulation's are not, against a sorted map. */
class IndexPagingTest {
  private static final int KEYS = 6 * IndexPage.MAX_ENTRIES;
  private static final Message MESSAGE = Node.persistent("q", "m");

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void listsKeepTheirEntriesThroughSplitsPagingCompactionAndRestarts(int seed) throws IOException {
    Random random = new Random(seed);
    FaultyDisk disk = new FaultyDisk(random);
    JournalOptions options = new JournalOptions(64 << 10, 70 << 10, 0, random);
    NavigableMap<Long, Integer> expected = new TreeMap<>();
    for (int run = 0; run < 6; run++) {
      try (Journal journal = new Journal(disk, options)) {
        assertThat(journal.lists().values().stream().mapToLong(ListSummary::messages).sum())
            .isEqualTo(expected.size());
        for (int round = 0; round < 30; round++) {
          journal.write(change(expected, random));
          CompletableFuture<List<StoredMessage>> read =
              journal.read(1, Long.MIN_VALUE, Long.MAX_VALUE, KEYS * 2, Long.MAX_VALUE);
          journal.step(true);
          assertThat(
                  read.join().stream()
                      .map(stored -> Map.entry(stored.key(), stored.failedAttempts()))
                      .toList())
              .isEqualTo(List.copyOf(expected.entrySet()));
        }
      }
    }
  }

  private static Changes change(NavigableMap<Long, Integer> expected, Random random) {
    Changes changes = new Changes();
    long from = random.nextInt(KEYS);
    int stride = 1 + random.nextInt(9);
    for (long key = from; key < Math.min(KEYS, from + 600L * stride); key += stride) {
      if (expected.putIfAbsent(key, 0) == null) {
        changes.append(MESSAGE, 0, true).addTo(1, key, 0, false);
      } else {
        changes.update(1, key, expected.merge(key, 1, Integer::sum), true);
      }
    }
    long first = random.nextInt(KEYS) - 500L;
    long last = first + random.nextInt(random.nextInt(8) == 0 ? KEYS : 300);
    expected.subMap(first, true, last, true).clear();
    return changes.remove(1, first, last);
  }
}
