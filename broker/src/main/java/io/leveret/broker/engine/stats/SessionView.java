package io.leveret.broker.engine.stats;

import java.util.List;

/** What an operator sees of a session. Any thread may use it. */
public interface SessionView {
  int number();

  boolean confirms();

  boolean isTransactional();

  int unacked();

  int sharedPrefetch();

  Tally tally();

  List<ConsumerStats> consumers();
}
