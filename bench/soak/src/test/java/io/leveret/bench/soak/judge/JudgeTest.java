package io.leveret.bench.soak.judge;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class JudgeTest {
  private final Account account = new Account("q", 100);
  private final byte[] first = account.nextBody();
  private final byte[] second = account.nextBody();

  @Test
  void flaggedRepeatsAndUnconfirmedLossesAreAllowed() {
    account.confirmed(0, 1);
    account.delivered(first, true, true);
    account.delivered(first, false, false);
    assertThat(account.breaches()).isEmpty();
    assertThat(account.isSettledBefore(2)).isTrue();
  }

  @Test
  void aMessageThatOnlyAVanishedConsumerSawIsLost() {
    account.confirmed(0, 2);
    account.delivered(first, false, true);
    account.delivered(second, false, false);
    assertThat(account.isSettledBefore(1)).isTrue();
    assertThat(account.isSettledBefore(2)).isFalse();
    assertThat(account.breaches())
        .containsExactly("q: 1 confirmed and not consumed, the first being number 1");
  }

  @Test
  void unflaggedRepeatsAndChangedOrStrayMessagesAreBreaches() {
    account.confirmed(0, 1);
    account.delivered(first, false, true);
    account.delivered(first, false, true);
    second[second.length - 1]++;
    account.delivered(second, false, true);
    account.delivered(new Account("other", 100).nextBody(), false, true);
    assertThat(account.breaches())
        .containsExactly(
            "q: 1 repeated without the redelivered flag, the first being number 0",
            "q: 2 invented or changed");
  }

  @Test
  void aSteadyRiseIsABreachAndOneSpikeIsNot() {
    assertThat(heap(50, 51, 52, 53, 54, 55, 56, 57, 58).breaches())
        .containsExactly("run: HEAP_MIB went from 51.0 to 57.0, which is not flat");
    assertThat(heap(50, 51, 50, 50, 51, 50, 51, 50, 90).breaches()).isEmpty();
  }

  private static Trend heap(double... values) {
    List<Map<Gauge, Double>> samples = new ArrayList<>();
    for (double value : values) {
      Map<Gauge, Double> sample = new EnumMap<>(Gauge.class);
      for (Gauge gauge : Gauge.values()) {
        sample.put(gauge, gauge == Gauge.HEAP_MIB ? value : 1);
      }
      samples.add(sample);
    }
    return new Trend("run", samples);
  }
}
