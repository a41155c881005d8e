package io.leveret.broker.cluster;

import static org.assertj.core.api.Assertions.assertThatCode;

import io.leveret.broker.cluster.net.GreetingFuzzer;
import io.leveret.broker.cluster.raft.RaftFuzzer;
import io.leveret.broker.cluster.relay.downlink.RequestFuzzer;
import io.leveret.broker.cluster.relay.uplink.ReplyFuzzer;
import io.leveret.broker.cluster.replica.CopyFuzzer;
import io.leveret.broker.cluster.replica.RoundFuzzer;
import io.leveret.broker.simulation.QuietLog;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.function.ThrowingConsumer;

/** Gives each fuzzer valid inputs with a few bytes changed. */
@ExtendWith(QuietLog.class)
class ParsersTest {
  @Test
  void noStrangerGetsThroughTheGreeting() {
    GreetingFuzzer.fuzzerInitialize();
    try {
      mutate(GreetingFuzzer.samples(), GreetingFuzzer::fuzzerTestOneInput);
    } finally {
      GreetingFuzzer.fuzzerTearDown();
    }
  }

  @Test
  void raftsMessagesAreReadOrRefused() {
    mutate(RaftFuzzer.samples(), RaftFuzzer::fuzzerTestOneInput);
  }

  @Test
  void roundsAreReadOrRefused() {
    mutate(RoundFuzzer.samples(), RoundFuzzer::fuzzerTestOneInput);
  }

  @Test
  void aCopyBringsOnlyDataFilesOrChangesNothing() {
    mutate(CopyFuzzer.samples(), CopyFuzzer::fuzzerTestOneInput);
  }

  @Test
  void requestsAndRepliesAreReadOrRefused() {
    mutate(RequestFuzzer.samples(), RequestFuzzer::fuzzerTestOneInput);
    mutate(ReplyFuzzer.samples(), ReplyFuzzer::fuzzerTestOneInput);
  }

  @Test
  void statusesAndNodeListsAreReadOrRefused() {
    mutate(NodesFuzzer.samples(), NodesFuzzer::fuzzerTestOneInput);
  }

  private static void mutate(List<byte[]> samples, ThrowingConsumer<byte[]> fuzzer) {
    Random random = new Random(1);
    for (int i = 0; i < 500; i++) {
      byte[] sample = samples.get(i % samples.size());
      byte[] input =
          Arrays.copyOf(sample, i % 5 == 4 ? 1 + random.nextInt(sample.length) : sample.length);
      for (int left = random.nextInt(4); left > 0; left--) {
        input[random.nextInt(input.length)] = (byte) random.nextInt(256);
      }
      assertThatCode(() -> fuzzer.accept(input))
          .as(() -> HexFormat.of().formatHex(input))
          .doesNotThrowAnyException();
    }
  }
}
