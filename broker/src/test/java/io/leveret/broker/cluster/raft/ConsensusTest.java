package io.leveret.broker.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;

import io.leveret.broker.cluster.net.Identity;
import io.leveret.broker.cluster.net.Network;
import io.leveret.broker.cluster.net.Peers;
import io.leveret.broker.simulation.FaultyDisk;
import io.leveret.broker.store.JournalOptions;
import io.microraft.RaftEndpoint;
import io.microraft.model.message.AppendEntriesRequest;
import io.microraft.model.message.AppendEntriesSuccessResponse;
import io.microraft.model.message.RaftMessage;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What is kept from MicroRaft, and until when. */
class ConsensusTest {
  private static final Member A = new Member("a", 1, "");
  private static final Member B = new Member("b", 2, "");
  private static final Member C = new Member("c", 3, "");
  private static final Member D = new Member("d", 4, "");

  private final TrueMajority majority = new TrueMajority();

  static RaftMessage entries(int count) {
    return RaftCodec.MODELS
        .createAppendEntriesRequestBuilder()
        .setGroupId(1L)
        .setSender(A)
        .setTerm(1)
        .setLogEntries(
            LongStream.rangeClosed(1, count)
                .mapToObj(
                    index -> new Operation(Operation.Kind.DATA, new byte[1]).toEntry(index, 1))
                .toList())
        .build();
  }

  static RaftMessage snapshot(long index) {
    Snapshot snapshot = new Snapshot(index, 1, new Membership(1, List.of(A, B), List.of(A)));
    return RaftCodec.MODELS
        .createInstallSnapshotRequestBuilder()
        .setGroupId(1L)
        .setSender(A)
        .setTerm(1)
        .setSenderLeader(true)
        .setSnapshotTerm(1)
        .setSnapshotIndex(index)
        .setTotalSnapshotChunkCount(1)
        .setSnapshotChunk(snapshot.toChunk())
        .setSnapshottedMembers(List.of(A))
        .setGroupMembersView(snapshot.membership().toView())
        .build();
  }

  static AppendEntriesSuccessResponse answer(Member from, int term, long index) {
    return RaftCodec.MODELS
        .createAppendEntriesSuccessResponseBuilder()
        .setGroupId(1L)
        .setSender(from)
        .setTerm(term)
        .setLastLogIndex(index)
        .build();
  }

  private Stream<String> admit(Member from, int term, long index, RaftEndpoint... voters) {
    return majority.admit(answer(from, term, index), List.of(voters)).stream()
        .map(seen -> "" + seen.getSender().getId() + seen.getLastLogIndex());
  }

  @Test
  void amongFourVotersAnAnswerCountsOnceThreeHaveItsEntries() {
    assertThat(admit(B, 1, 10, A, B, C, D)).isEmpty();
    assertThat(admit(C, 1, 8, A, B, C, D)).containsExactly("c8");
    assertThat(admit(C, 1, 12, A, B, C, D)).containsExactly("b10");
    assertThat(admit(D, 1, 12, A, B, C, D)).containsExactlyInAnyOrder("c12", "d12");
    assertThat(admit(B, 2, 11, A, B, C, D)).as("an earlier term's entries may be gone").isEmpty();
  }

  @Test
  void noAnswerWaitsAmongTwoOrThreeVotersAndALearnersCountsForNothing() {
    assertThat(admit(B, 1, 1, A, B)).containsExactly("b1");
    assertThat(admit(B, 1, 2, A, B, C)).containsExactly("b2");
    assertThat(admit(new Member("e", 5, ""), 1, 3, A, B, C, D)).containsExactly("e3");
    assertThat(admit(B, 1, 3, A, B, C, D)).isEmpty();
  }

  @Test
  void aSnapshotWaitsUntilTheEntriesThatItWouldDropAreSafe() throws Exception {
    Random random = new Random(1);
    AtomicBoolean safe = new AtomicBoolean();
    try (RaftLog log =
            new RaftLog(
                new FaultyDisk(random), 0, new JournalOptions(4 << 10, 1 << 20, 0, random));
        Network network =
            new Network("secret", false, () -> new Identity("b", "", 2, 1, 1, 0), Runnable::run)) {
      log.join(new RaftLog.Origin(1, A), B);
      Consensus consensus =
          new Consensus(log, new Peers(network), () -> {}, () -> {}, index -> safe.get());

      assertThat(lastIndexAfter(entries(3), consensus, log, network)).isEqualTo(3);
      assertThat(lastIndexAfter(snapshot(10), consensus, log, network)).isEqualTo(3);
      assertThat(log.wanted()).isEqualTo(3);
      safe.set(true);
      assertThat(lastIndexAfter(snapshot(10), consensus, log, network)).isEqualTo(10);
      consensus.stop().get();
    }
  }

  @Test
  void aSnapshotSoonAfterAnotherBringsBackNoDroppedEntry() {
    io.microraft.impl.log.RaftLog log = io.microraft.impl.log.RaftLog.create(100);
    log.appendEntries(((AppendEntriesRequest) entries(5)).getLogEntries());
    Membership members = new Membership(0, List.of(A), List.of(A));
    log.setSnapshot(new Snapshot(3, 1, members).toEntry(), 3);
    log.setSnapshot(new Snapshot(4, 1, members).toEntry(), 1);
    assertThat(log.containsLogEntry(3)).as("MicroRaft still needs mending").isTrue();

    LogStart.mend(log);
    assertThat(log.containsLogEntry(3)).isFalse();
    assertThat(log.getLogEntry(4).getIndex()).isEqualTo(4);
  }

  private static long lastIndexAfter(
      RaftMessage message, Consensus consensus, RaftLog log, Network network) throws Exception {
    network.peerLoop().submit(() -> consensus.receive(message)).get();
    return network.peerLoop().submit(log::lastIndex).get();
  }
}
