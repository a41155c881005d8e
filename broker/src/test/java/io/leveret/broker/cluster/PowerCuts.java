package io.leveret.broker.cluster;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.leveret.broker.simulation.FaultyDisk;
import io.leveret.broker.store.JournalOptions;
import java.io.IOException;
import java.util.Random;
import java.util.stream.Collectors;

/** A seeded story of work on a simulated disk, which loses its power again and again. */
public abstract class PowerCuts {
  private static final int CUTS = 12;
  private static final int MAX_SEEDS_TO_NOTICE = 1_000;

  /** Makes the story for a seed. */
  public interface Story {
    PowerCuts of(long seed) throws IOException;
  }

  protected final Random random;
  protected final FaultyDisk disk;
  protected final JournalOptions options;

  protected PowerCuts(long seed) {
    this.random = new Random(seed);
    this.disk = new FaultyDisk(random);
    this.options = new JournalOptions(4 << 10, 1 << 20, 0, random);
  }

  /** Opens the disk, and checks that it has all that was promised. */
  protected abstract void restart() throws IOException;

  protected abstract void step() throws IOException;

  /** Runs some seeds, or as many as {@code simulation.seeds} says. */
  public static void survive(Story story, int seeds) {
    run(story, Integer.getInteger("simulation.seeds", seeds), null);
  }

  /** Shows that a story fails without the syncs at a place, as {@link #callers} names it. */
  public static void failWithout(String sync, Story story) {
    assertThatThrownBy(() -> run(story, MAX_SEEDS_TO_NOTICE, sync)).hasMessageStartingWith("seed ");
  }

  private static void run(Story story, int seeds, String skipped) {
    for (int seed = 0; seed < seeds; seed++) {
      try {
        PowerCuts run = story.of(seed);
        run.disk.skipSyncs(() -> skipped != null && callers().contains(skipped));
        run.run();
      } catch (IOException | RuntimeException | AssertionError e) {
        throw new AssertionError("seed " + seed + ": " + e, e);
      }
    }
  }

  private void run() throws IOException {
    for (int cut = 0; cut < CUTS; cut++) {
      if (random.nextInt(3) == 0) {
        disk.injectAtFolderSync(FaultyDisk.Fault.CRASH, random.nextInt(10));
      } else {
        disk.inject(FaultyDisk.Fault.CRASH, random.nextInt(400));
      }
      try {
        restart();
        for (int left = random.nextInt(60); left > 0; left--) {
          step();
        }
      } catch (IOException e) {
        if (!disk.hasStruck()) {
          throw e;
        }
      }
      disk.heal();
      // Or else only the process has died, and the next cut may still take what it wrote.
      if (random.nextInt(4) > 0) {
        disk.cutPower();
      }
    }
    restart();
  }

  /** Returns the stack, such as {@code "SteppedJournal.sync < RaftLog.flush < ..."}. */
  private static String callers() {
    return StackWalker.getInstance()
        .walk(
            stack ->
                stack
                    .takeWhile(frame -> !frame.getMethodName().equals("run"))
                    .map(
                        frame ->
                            frame
                                    .getClassName()
                                    .substring(frame.getClassName().lastIndexOf('.') + 1)
                                + "."
                                + frame.getMethodName())
                    .collect(Collectors.joining(" < ")));
  }
}
