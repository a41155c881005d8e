package io.leveret.broker.differential;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/**
 * Plays seeded operations against RabbitMQ and Leveret, and compares all that comes back.
 *
 * <p>Arguments: RabbitMQ's port, Leveret's port, the first seed and the number of seeds.
 */
public final class Differential {
  private static final int STEPS = 120;
  private static final int PATIENCE_MS = 1_000;

  /**
   * No reply tells when a dead letter has arrived, so a quick run can overtake one. A difference
   * counts if it is still there with this pause after each operation.
   */
  private static final int CAREFUL_PAUSE_MS = 25;

  /**
   * RabbitMQ's words when a commit half fails. Leveret's commits are atomic, so the run ends there.
   */
  private static final Pattern LISTED =
      Pattern.compile("partial tx completion|failed to deliver message");

  private Differential() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    int rabbitPort = Integer.parseInt(args[0]);
    int leveretPort = Integer.parseInt(args[1]);
    long first = Long.parseLong(args[2]);
    int count = Integer.parseInt(args[3]);
    int failed = 0;
    for (long seed = first; seed < first + count; seed++) {
      String difference = play(seed, rabbitPort, leveretPort, 0);
      if (difference != null) {
        System.out.println("Seed " + seed + " is played again, slowly.");
        difference = play(seed, rabbitPort, leveretPort, CAREFUL_PAUSE_MS);
      }
      if (difference != null) {
        failed++;
        System.out.println("FAIL seed " + seed + "\n" + difference);
      }
    }
    System.out.println((count - failed) + " passed, " + failed + " failed");
    System.exit(failed == 0 ? 0 : 1);
  }

  /** Returns the story of the first difference, or null if there is none. */
  private static String play(long seed, int rabbitPort, int leveretPort, int pauseMs)
      throws IOException, InterruptedException {
    Script script =
        new Script(seed, Long.toString(System.nanoTime() % 60_000_000_000L / 1000, 36) + "-");
    StringBuilder story = new StringBuilder();
    try (Side rabbit = new Side(rabbitPort, script.topology.isQuorum());
        Side leveret = new Side(leveretPort, script.topology.isQuorum())) {
      boolean same = true;
      for (int step = 0; same && step < STEPS; step++) {
        Operation operation = script.next(rabbit);
        story.append("  ").append(operation).append('\n');
        rabbit.play(operation);
        leveret.play(operation);
        Thread.sleep(pauseMs);
        if (cannotGoOn(rabbit.observe(), leveret.observe())) {
          break;
        }
        same = agree(rabbit, leveret, story);
      }
      rabbit.clean(script.topology.queues, script.topology.exchanges);
      leveret.clean(script.topology.queues, script.topology.exchanges);
      return same ? null : story.toString();
    }
  }

  /**
   * Tells whether the brokers have parted for a known reason. While RabbitMQ closes a connection,
   * one channel may still be given what another has requeued; then only the refusal must be the
   * same.
   */
  private static boolean cannotGoOn(
      Map<String, List<String>> expected, Map<String, List<String>> actual) {
    List<String> refusal = expected.get("channel 0");
    return LISTED.matcher(expected.toString()).find()
        || (refusal != null && refusal.equals(actual.get("channel 0")) && !expected.equals(actual));
  }

  /** Waits until both show the same twice in a row, and tells whether that came about. */
  private static boolean agree(Side rabbit, Side leveret, StringBuilder story)
      throws IOException, InterruptedException {
    long deadlineNs = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(PATIENCE_MS);
    Map<String, List<String>> before = null;
    while (true) {
      Map<String, List<String>> expected = rabbit.observe();
      Map<String, List<String>> actual = leveret.observe();
      if (!expected.equals(actual)) {
        if (System.nanoTime() > deadlineNs) {
          story.append(
              "RabbitMQ: "
                  + only(expected, actual)
                  + "\nLeveret:  "
                  + only(actual, expected)
                  + "\n");
          return false;
        }
        Thread.sleep(10);
      } else if (expected.equals(before)) {
        story.append("      ").append(expected.values()).append('\n');
        return true;
      }
      before = expected;
    }
  }

  private static List<Map.Entry<String, List<String>>> only(
      Map<String, List<String>> one, Map<String, List<String>> other) {
    return one.entrySet().stream().filter(entry -> !other.entrySet().contains(entry)).toList();
  }
}
