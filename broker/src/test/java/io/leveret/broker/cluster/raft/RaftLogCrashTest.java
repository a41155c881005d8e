package io.leveret.broker.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;

import io.leveret.broker.cluster.PowerCuts;
import io.leveret.broker.simulation.QuietLog;
import io.microraft.MembershipChangeMode;
import io.microraft.RaftRole;
import io.microraft.impl.state.RaftState;
import io.microraft.model.log.BaseLogEntry;
import io.microraft.model.log.LogEntry;
import io.microraft.persistence.RestoredRaftState;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls the log as MicroRaft does, and holds it to {@code RaftStore}'s promises. */
@ExtendWith(QuietLog.class)
class RaftLogCrashTest {
  private static final Member FOUNDER = new Member("a", 1, "");
  private static final Member SELF = new Member("b", 2, "");
  private static final List<Member> BOTH = List.of(FOUNDER, SELF);

  @Test
  void whatWasFlushedSurvivesAndMicroRaftCanStartOnIt() {
    PowerCuts.survive(Follower::new, 25);
  }

  @ParameterizedTest
  @ValueSource(strings = {"RaftLog.join", "RaftLog.flush", "RaftLog.persistAndFlushTerm"})
  void itFailsWithoutTheSync(String caller) {
    PowerCuts.failWithout(caller, Follower::new);
  }

  private record Entry(long index, int term, Operation.Kind kind, int hash) {
    static Entry of(LogEntry entry) {
      Operation operation = Operation.of(entry);
      return new Entry(
          entry.getIndex(), entry.getTerm(), operation.kind(), Arrays.hashCode(operation.bytes()));
    }
  }

  private record State(int term, Object vote, long snapshot, boolean promoted, List<Entry> tail) {
    long last() {
      return snapshot + tail.size();
    }

    boolean votes(long through) {
      return promoted
          || tail.stream()
              .anyMatch(entry -> entry.index <= through && entry.kind == Operation.Kind.MEMBERS);
    }

    State withTail(Stream<Entry> entries) {
      return new State(term, vote, snapshot, promoted, entries.toList());
    }
  }

  private static final class Follower extends PowerCuts {
    /** The last state that was promised, and each since. */
    private final List<State> possible =
        new ArrayList<>(List.of(new State(0, null, 0, false, List.of())));

    /** The hashes of the committed data that the replica may still need. */
    private final Map<Long, Integer> owed = new HashMap<>();

    private RaftLog log;
    private boolean joined;

    Follower(long seed) {
      super(seed);
    }

    @Override
    protected void restart() throws IOException {
      log = new RaftLog(disk, 500, options);
      if (log.origin() == null) {
        assertThat(joined).as("it has forgotten its cluster").isFalse();
        log.join(new RaftLog.Origin(1, FOUNDER), SELF);
        joined = true;
      }
      RestoredRaftState restored = log.restore();
      BaseLogEntry snapshot = restored.getSnapshotEntry();
      State found =
          new State(
              restored.getTermPersistentState().getTerm(),
              restored.getTermPersistentState().getVotedFor(),
              snapshot == null ? 0 : snapshot.getIndex(),
              snapshot != null
                  && restored.getSnapshotEntry().getGroupMembersView().getVotingMembers().size()
                      > 1,
              restored.getLogEntries().stream().map(Entry::of).toList());
      assertThat(possible).contains(found);
      assertThat(RaftState.restore(1L, restored, 10_000, log, RaftCodec.MODELS).role())
          .isEqualTo(found.votes(Long.MAX_VALUE) ? RaftRole.FOLLOWER : RaftRole.LEARNER);
      possible.add(found);
      promise();
      // What lies after the snapshot is in the tail, and is committed anew.
      owed.keySet().removeIf(index -> index > found.snapshot);
      for (Map.Entry<Long, Integer> entry : owed.entrySet()) {
        assertThat(log.read(entry.getKey(), 1)).map(Arrays::hashCode).startsWith(entry.getValue());
      }
    }

    @Override
    protected void step() throws IOException {
      State now = now();
      switch (random.nextInt(12)) {
        case 0 -> vote(now.term + 1, random.nextBoolean() ? FOUNDER : null);
        case 1 -> {
          long from = log.committed() + 1 + random.nextInt(3);
          possible.add(now.withTail(now.tail.stream().filter(entry -> entry.index < from)));
          log.truncateLogEntriesFrom(from);
        }
        case 2, 3 -> commit(log.committed() + random.nextLong(now.last() - log.committed() + 1));
        case 4 -> {
          if (log.committed() > now.snapshot) {
            snapshot(log.committed(), now.votes(log.committed()), Long.MAX_VALUE);
          }
        }
        case 5 -> {
          if (random.nextInt(3) == 0) {
            long index = log.committed() + 1 + random.nextInt(10);
            snapshot(index, now.votes(log.committed()) || random.nextInt(3) == 0, 0);
          }
        }
        case 6 -> {
          long synced = random.nextLong(log.committed() + 1);
          owed.keySet().removeIf(index -> index <= synced);
          log.release(synced);
        }
        case 7 -> flush();
        default -> append();
      }
    }

    private void vote(int term, Member vote) throws IOException {
      possible.add(new State(term, vote, now().snapshot, now().promoted, now().tail));
      log.persistAndFlushTerm(
          RaftCodec.MODELS
              .createRaftTermPersistentStateBuilder()
              .setTerm(term)
              .setVotedFor(vote)
              .build());
      promise();
    }

    private void append() {
      byte[] data = new byte[random.nextInt(1_000)];
      random.nextBytes(data);
      LogEntry entry =
          RaftCodec.MODELS
              .createLogEntryBuilder()
              .setIndex(now().last() + 1)
              .setTerm(now().term)
              .setOperation(
                  now().votes(Long.MAX_VALUE) || random.nextInt(40) > 0
                      ? new Payload(data)
                      : RaftCodec.MODELS
                          .createUpdateRaftGroupMembersOpBuilder()
                          .setMembers(List.copyOf(BOTH))
                          .setVotingMembers(List.copyOf(BOTH))
                          .setEndpoint(SELF)
                          .setMode(MembershipChangeMode.ADD_OR_PROMOTE_TO_FOLLOWER)
                          .build())
              .build();
      possible.add(now().withTail(Stream.concat(now().tail.stream(), Stream.of(Entry.of(entry)))));
      log.persistLogEntries(List.of(entry));
    }

    private void commit(long index) throws IOException {
      flush();
      log.commit(index);
      now().tail.stream()
          .filter(entry -> entry.index <= index && entry.kind == Operation.Kind.DATA)
          .forEach(entry -> owed.put(entry.index, entry.hash));
    }

    /** Its own keeps the entries after it, and the leader's keeps none. */
    private void snapshot(long index, boolean promoted, long keptThrough) throws IOException {
      State now = now();
      possible.add(
          new State(now.term, now.vote, index, promoted, List.of())
              .withTail(
                  now.tail.stream()
                      .filter(entry -> entry.index > index && entry.index <= keptThrough)));
      long uncommitted = log.committed() + 1;
      Membership members = new Membership(index, BOTH, promoted ? BOTH : List.of(FOUNDER));
      log.persistSnapshotChunk(new Snapshot(index, now.term, members).toChunk());
      flush();
      log.commit(index);
      assertThat(keptThrough > 0 ? List.of() : log.read(uncommitted, 1))
          .as("entries that the leader may not have")
          .isEmpty();
    }

    private void flush() throws IOException {
      log.flush();
      promise();
    }

    private State now() {
      return possible.get(possible.size() - 1);
    }

    private void promise() {
      possible.subList(0, possible.size() - 1).clear();
    }
  }
}
