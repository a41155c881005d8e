package io.leveret.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/**
 * For a longer run, set {@code simulation.crashes}; to repeat a failure, {@code simulation.seed}.
 */
@ExtendWith(QuietLog.class)
class SimulationTest {
  private static final int MAX_SEEDS_TO_NOTICE = 3000;

  /** Each sync in the store, as the method that calls the disk and that method's caller. */
  private static final List<String> SYNCS =
      List.of(
          "file in Appender.close from Journal.close",
          "file in Appender.startSegment from Appender.<init>",
          "file in Appender.startSegment from Appender.roll",
          "file in Appender.sync from Appender.close",
          "file in Appender.sync from Compactor.drop",
          "file in Appender.sync from Journal.serve",
          "file in Appender.sync from Journal.tidy",
          "file in Segments.create from Appender.startSegment",
          "folder in Segments.create from Appender.startSegment",
          "folder in Segments.discover from Recovery.run",
          "folder in Segments.dropOldest from Compactor.drop");

  @Test
  void everyCrashLeavesAStateThatTheModelAllows() {
    long first = Long.getLong("simulation.seed", 0);
    long seed = first;
    long crashes = 0;
    while (crashes < Long.getLong("simulation.crashes", 3000)) {
      crashes += new Simulation(seed++, () -> false).run();
    }
    System.out.printf(
        "The simulation came through %d crashes in %d seeds%n", crashes, seed - first);
  }

  @ParameterizedTest
  @FieldSource("SYNCS")
  void itFailsWithoutTheSync(String sync) {
    assertThatThrownBy(
            () -> {
              for (int seed = 0; seed < MAX_SEEDS_TO_NOTICE; seed++) {
                new Simulation(seed, () -> callingSync().equals(sync)).run();
              }
            })
        .isInstanceOf(AssertionError.class)
        .hasMessageStartingWith("seed ");
  }

  @Test
  void theStoreHasNoOtherSync() {
    Set<String> called = new TreeSet<>();
    for (int seed = 0; seed < 20; seed++) {
      new Simulation(
              seed,
              () -> {
                called.add(callingSync());
                return false;
              })
          .run();
    }
    assertThat(called).containsExactlyInAnyOrderElementsOf(SYNCS);
  }

  static String callingSync() {
    List<String> frames =
        StackWalker.getInstance()
            .walk(
                stack ->
                    stack
                        .filter(
                            frame ->
                                frame.getMethodName().equals("sync")
                                    || frame.getClassName().contains(".store."))
                        .limit(3)
                        .map(
                            frame ->
                                frame.getClassName().replaceAll(".*[.$]", "")
                                    + "."
                                    + frame.getMethodName())
                        .toList());
    return (frames.get(0).startsWith("FaultyDisk") ? "folder" : "file")
        + " in "
        + frames.get(1)
        + " from "
        + frames.get(2);
  }
}
