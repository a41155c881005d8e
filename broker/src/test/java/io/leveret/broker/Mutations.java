package io.leveret.broker;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.Stream;

/** Damaged copies of a valid input, the same on every run. */
public final class Mutations {
  private Mutations() {}

  public static Stream<byte[]> of(byte[] valid, int count) {
    Random random = new Random(count);
    return Stream.generate(() -> damage(valid.clone(), random)).limit(count);
  }

  private static byte[] damage(byte[] bytes, Random random) {
    for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
      bytes[random.nextInt(bytes.length)] =
          random.nextBoolean() ? (byte) random.nextInt() : bytes[random.nextInt(bytes.length)];
    }
    return random.nextInt(4) == 0 ? Arrays.copyOf(bytes, random.nextInt(bytes.length)) : bytes;
  }
}
