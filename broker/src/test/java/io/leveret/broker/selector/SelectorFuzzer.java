package io.leveret.broker.selector;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.broker.message.Address;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import java.util.Map;

/** Any text is refused as a selector, or can be evaluated and is not true along with its NOT. */
public final class SelectorFuzzer {
  private static final Message MESSAGE =
      new Message(
          Address.of("", "q"),
          MessageProperties.builder()
              .correlationId("c")
              .headers(
                  FieldTable.of(
                      Map.of(
                          "s",
                          "a%🐇",
                          "i",
                          0,
                          "l",
                          Long.MIN_VALUE,
                          "f",
                          1.5f,
                          "d",
                          Double.NaN,
                          "b",
                          true)))
              .build(),
          new byte[0]);

  private SelectorFuzzer() {}

  public static void fuzzerTestOneInput(byte[] data) {
    String text = new String(data, UTF_8);
    Selector selector;
    Selector opposite;
    try {
      selector = Selector.compile(text);
      opposite = Selector.compile("NOT (" + text + ")");
    } catch (IllegalArgumentException refused) {
      if (refused.getCause().getClass() != IllegalArgumentException.class) {
        throw refused;
      }
      return;
    }
    String id = selector.requiredCorrelationId();
    if (selector.matches(MESSAGE, 0)
        && (opposite.matches(MESSAGE, 0) || (id != null && !id.equals("c")))) {
      throw new AssertionError("it matches what it rules out: " + text);
    }
  }
}
