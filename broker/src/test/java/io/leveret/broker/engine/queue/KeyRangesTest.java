package io.leveret.broker.engine.queue;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.Random;
import org.junit.jupiter.api.Test;

class KeyRangesTest {
  @Test
  void behavesAsASetOfKeys() {
    Random random = new Random(1);
    KeyRanges ranges = new KeyRanges();
    BitSet model = new BitSet();
    for (int step = 0; step < 50_000; step++) {
      int first = random.nextInt(200);
      int last = first + random.nextInt(12);
      boolean adds = random.nextBoolean();
      model.set(first, last + 1, adds);
      if (adds) {
        ranges.add(first, last);
      } else {
        ranges.remove(first, last);
      }
      int from = random.nextInt(220);
      assertThat(ranges.ceiling(from))
          .isEqualTo(model.nextSetBit(from) < 0 ? KeyRanges.NONE : model.nextSetBit(from));
    }
  }
}
