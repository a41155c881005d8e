package io.leveret.adapter.inflow;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.resource.spi.InvalidPropertyException;
import java.beans.IntrospectionException;
import java.beans.Introspector;
import java.beans.PropertyDescriptor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Feeds any values to the activation properties, one a line, after a character that picks the
 * property. They must be refused by name, or give an MDB that can run.
 */
public final class ActivationFuzzer {
  private static final List<String> NAMES = names();

  private ActivationFuzzer() {}

  /** Returns the line that gives a property a value. */
  public static String line(String name, String value) {
    return (char) ('0' + NAMES.indexOf(name)) + value + "\n";
  }

  public static void fuzzerTestOneInput(byte[] data) {
    Map<String, String> given = new HashMap<>();
    for (String line : new String(data, UTF_8).split("\n", -1)) {
      if (!line.isEmpty()) {
        given.put(NAMES.get(Math.floorMod(line.charAt(0) - '0', NAMES.size())), line.substring(1));
      }
    }
    try {
      MdbConfig config = MdbConfig.of(new Spellings(given));
      if (config.sessions() < 1
          || config.batchSize() < 1
          || config.retry().maxAttempts() < 0
          || config.retry().delayMsAfter(1) < 0
          || config.retry().delayMsAfter(1_000_000) < config.retry().delayMsAfter(1)) {
        throw new AssertionError(config + " cannot run");
      }
    } catch (InvalidPropertyException e) {
      if (given.keySet().stream().noneMatch(name -> e.getMessage().contains(name + " is '"))) {
        throw new AssertionError("The refusal names no property that was given", e);
      }
    }
  }

  private static List<String> names() {
    try {
      return Stream.of(
              Introspector.getBeanInfo(ActivationProperties.class, Object.class)
                  .getPropertyDescriptors())
          .map(PropertyDescriptor::getName)
          .toList();
    } catch (IntrospectionException e) {
      throw new IllegalStateException(e);
    }
  }
}
