package io.leveret.broker.amqp;

import io.leveret.broker.util.Spinner;
import io.netty.channel.SelectStrategy;
import io.netty.util.IntSupplier;

/** Has an event loop poll for a moment before it sleeps, when its {@link Spinner} says so. */
final class BriefSpin implements SelectStrategy {
  private final Spinner spinner = Spinner.acrossSyncs();
  private boolean slept;

  @Override
  public int calculateStrategy(IntSupplier poll, boolean hasTasks) throws Exception {
    if (slept || hasTasks) {
      spinner.found();
    }
    slept = !hasTasks && !spinner.looksAgain();
    int events = slept ? SELECT : poll.get();
    if (events > 0) {
      spinner.found();
    }
    return events;
  }
}
