package io.leveret.bench.faults;

/** What can be done to the cluster. Each is undone before the next. */
enum Fault {
  KILL_LEADER,
  KILL_FOLLOWER,
  /** The node that is left must confirm nothing. */
  KILL_TWO,
  KILL_ALL,
  /** Kills the leader, and then its successor as soon as the first is back. */
  KILL_LEADERS_IN_TURN,
  PAUSE_LEADER,
  PAUSE_FOLLOWER,
  ISOLATE_LEADER,
  ISOLATE_FOLLOWER,
  /** Parts any two nodes, which both still reach the third. */
  CUT_LINK,
  STOP_LEADER,
  STOP_FOLLOWER,
  /** Kills any node, and replaces it with one on an empty folder. */
  WIPE,
  /** Also kills any node while the new one joins. */
  WIPE_AND_KILL
}
