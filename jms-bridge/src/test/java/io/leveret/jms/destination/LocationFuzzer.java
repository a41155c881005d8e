package io.leveret.jms.destination;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.jms.InvalidDestinationException;

/** Any name is refused, or gives a destination whose path and short name both lead back to it. */
public final class LocationFuzzer {
  private LocationFuzzer() {}

  public static void fuzzerTestOneInput(byte[] data) throws InvalidDestinationException {
    String name = new String(data, UTF_8);
    check(new LeveretQueue(name));
    check(new LeveretTopic(name));
  }

  private static void check(LeveretDestination destination) throws InvalidDestinationException {
    Location location;
    try {
      location = destination.location();
    } catch (InvalidDestinationException refused) {
      return;
    }
    LeveretDestination received = LeveretDestination.at(location);
    received.setName(received.getName());
    Location byPath = new LeveretQueue(location.path()).location();
    if (!received.equals(destination) || !byPath.address().equals(location.address())) {
      throw new AssertionError(destination + " comes back as " + received + " or " + byPath);
    }
  }
}
