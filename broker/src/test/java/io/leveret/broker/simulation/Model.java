package io.leveret.broker.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * The promise that the broker is held to: after a crash it holds the effect of some first part of
 * what its clients did, each step whole, and that part includes every step known to be synced.
 */
final class Model {
  private final List<Consumer<State>> steps = new ArrayList<>();
  private State atStart = new State();
  private State now = new State();
  private int syncedSteps;

  State now() {
    return now;
  }

  /** Takes a step, and returns what to call once the broker says that it is synced. */
  Runnable step(Consumer<State> step) {
    step.accept(now);
    steps.add(step);
    int count = steps.size();
    return () -> syncedSteps = Math.max(syncedSteps, count);
  }

  void allSynced() {
    syncedSteps = steps.size();
  }

  /** Goes on from the state that an audit found, and fails if the promise allows no such state. */
  void recover(Audit audit) {
    State state = atStart;
    steps.subList(0, syncedSteps).forEach(step -> step.accept(state));
    List<String> objections = new ArrayList<>();
    for (int taken = syncedSteps; ; taken++) {
      String objection = audit.objectionTo(state);
      if (objection == null) {
        break;
      }
      objections.add("after step " + taken + ": " + objection);
      if (taken == steps.size()) {
        throw new AssertionError(
            "the recovered state is none of those allowed:\n" + String.join("\n", objections));
      }
      steps.get(taken).accept(state);
    }
    atStart = audit.narrow(state.durablePart());
    now = atStart.durablePart();
    steps.clear();
    syncedSteps = 0;
  }
}
