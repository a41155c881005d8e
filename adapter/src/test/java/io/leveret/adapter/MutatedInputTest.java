package io.leveret.adapter;

import static io.leveret.adapter.inflow.ActivationFuzzer.line;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.adapter.bridge.BridgeFileFuzzer;
import io.leveret.adapter.inflow.ActivationFuzzer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The fuzzers make the checks. */
class MutatedInputTest {
  @Test
  void aDamagedBridgesFileIsRefusedOrGivesUsableBridges() throws Exception {
    String valid =
        """
        in.factory = jndi:java:/ConnectionFactory
        in.from = jndi:java:/jms/queue/Orders
        in.to = /queues/a%2Fb?exchange=e&key=k.#&vhost=shop
        in.batch = 50
        out.factory = f\\u00e9
        out.from = /exchanges/events/order.*
        out.to = topic:Events
        out.xa = false
        out.jndi.java.naming.provider.url = tcp://127.0.0.1:1
        """;
    for (byte[] damaged : mutations(valid)) {
      BridgeFileFuzzer.fuzzerTestOneInput(damaged);
    }
  }

  @Test
  void damagedActivationPropertiesAreRefusedByNameOrGiveAnMdbThatCanRun() {
    String valid =
        line("maxSession", "15")
            + line("DLQMaxResent", "-1")
            + line("backOffMultiplier", "1.5")
            + line("initialRedeliveryDelay", "86400000")
            + line("destinationType", "javax.jms.Topic")
            + line("enableBatch", "true");
    mutations(valid).forEach(ActivationFuzzer::fuzzerTestOneInput);
  }

  private static List<byte[]> mutations(String valid) {
    Random random = new Random(1);
    List<byte[]> all = new ArrayList<>();
    while (all.size() < 500) {
      byte[] bytes = valid.getBytes(UTF_8);
      for (int left = random.nextInt(4); left > 0; left--) {
        int value = random.nextBoolean() ? random.nextInt() : bytes[random.nextInt(bytes.length)];
        bytes[random.nextInt(bytes.length)] = (byte) value;
      }
      all.add(bytes);
    }
    return all;
  }
}
