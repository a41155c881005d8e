package io.leveret.broker.amqp;

import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.IOException;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ConversationTest {
  @Test
  void whateverAClientSaysIsDoneOrRefused() throws IOException {
    ConversationFuzzer.fuzzerInitialize();
    try {
      for (int seed = 0; seed < Integer.getInteger("conversations", 40); seed++) {
        byte[] choices = new byte[1000];
        new Random(seed).nextBytes(choices);
        assertThatCode(() -> ConversationFuzzer.fuzzerTestOneInput(choices))
            .as("seed %d", seed)
            .doesNotThrowAnyException();
      }
    } finally {
      ConversationFuzzer.fuzzerTearDown();
    }
  }
}
