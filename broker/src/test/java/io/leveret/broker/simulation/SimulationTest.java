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

  /** Each sync in the store, by the method that asks for it. */
  private static final List<String> SYNCS =
      List.of(
          "file in Appender.close",
          "file in Appender.roll",
          "file in Appender.sync for Appender.close",
          "file in Appender.sync for Compactor.drop",
          "file in Appender.sync for Journal.serve",
          "file in Appender.sync for Journal.tidy",
          "file in Recovery.syncTail",
          "file in Segments.create",
          "file in StreamLog.sync for Archiver.archive",
          "file in StreamSegment.sync for StreamSegment.seal",
          "folder in Segments.create",
          "folder in Segments.discover",
          "folder in Segments.dropOldest",
          "folder in StreamLog.sync for Archiver.archive",
          "folder in StreamLog.trim");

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
                                    || frame.getClassName().contains(".store.")
                                    || frame.getClassName().contains(".engine."))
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
        + (frames.get(1).endsWith(".sync") ? " for " + frames.get(2) : "");
  }
}
