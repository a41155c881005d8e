package io.leveret.broker.util;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SortedLongMapTest {
  @ParameterizedTest
  @ValueSource(ints = {3, 300, 5_000})
  void behavesAsATreeMap(int span) {
    Random random = new Random(span);
    SortedLongMap<Long> map = new SortedLongMap<>();
    TreeMap<Long, Long> model = new TreeMap<>();
    long top = 0;
    for (int step = 0; step < 200_000; step++) {
      boolean growing = step / 10_000 % 2 == 0;
      long key = random.nextBoolean() ? top - random.nextInt(span) : ++top;
      if (random.nextInt(10) < (growing ? 8 : 2)) {
        if (model.putIfAbsent(key, key) == null) {
          map.add(key, key);
        }
      } else if (random.nextBoolean()) {
        assertThat(map.remove(key)).isEqualTo(model.remove(key));
      } else {
        assertThat(map.pollFirst())
            .isEqualTo(model.isEmpty() ? null : model.pollFirstEntry().getKey());
      }
      assertThat(map.size()).isEqualTo(model.size());
      assertThat(map.ceiling(key - 1)).isEqualTo(model.ceilingKey(key - 1));
      assertThat(map.last()).isEqualTo(model.floorKey(Long.MAX_VALUE));
    }
    List<Long> left = new ArrayList<>();
    map.forEach(left::add);
    assertThat(left).isEqualTo(List.copyOf(model.keySet()));
  }
}
