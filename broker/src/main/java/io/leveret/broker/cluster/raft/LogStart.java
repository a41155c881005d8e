package io.leveret.broker.cluster.raft;

import io.microraft.impl.log.RaftLog;
import io.microraft.impl.util.ArrayRingbuffer;
import java.lang.reflect.Field;

/**
 * MicroRaft 0.9 keeps some entries before each snapshot. If the last one was closer than that, it
 * moves the start of its log back over entries that it has dropped, and as the leader then fails on
 * a follower that needs one. It has no public way of putting the start right.
 */
final class LogStart {
  private LogStart() {}

  /** Moves the start to the first entry that is there. Call it straight after a snapshot. */
  static void mend(RaftLog log) {
    try {
      Field field = RaftLog.class.getDeclaredField("log");
      field.setAccessible(true);
      ArrayRingbuffer<?> entries = (ArrayRingbuffer<?>) field.get(log);
      while (!entries.isEmpty() && entries.read(entries.headSequence()) == null) {
        entries.setHeadSequence(entries.headSequence() + 1);
      }
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this is another version of MicroRaft", e);
    }
  }
}
