package io.leveret.broker.cluster;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.leveret.broker.cluster.raft.Consensus;
import io.leveret.broker.cluster.raft.Member;
import io.leveret.broker.cluster.raft.Membership;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * The leader's care of the members: it admits a new node, in the place of any that had its name,
 * and lets it vote once it has the data. For the peers' loop.
 */
final class Roster {
  private static final long MARK_EVERY_NS = TimeUnit.SECONDS.toNanos(2);

  private final Consensus consensus;
  private CompletableFuture<?> change = completedFuture(null);

  /** What was committed a moment ago, and a moment before that. */
  private long lately;

  private long earlier;
  private long markedNs = System.nanoTime();

  Roster(Consensus consensus) {
    this.consensus = consensus;
  }

  void review(Status self, List<Status> others) {
    if (System.nanoTime() - markedNs > MARK_EVERY_NS) {
      markedNs = System.nanoTime();
      earlier = lately;
      lately = self.committed();
    }
    Membership now = self.membership();
    for (Status other : others) {
      Member member = other.member();
      if (!change.isDone() || consensus.leadingTerm() == 0) {
        return;
      } else if (!now.members().contains(member)) {
        // One that has been a member was removed, and will find that out.
        if (!other.membership().members().contains(member)) {
          makeRoomOrAdmit(member, now);
        }
      } else if (!now.voters().contains(member) && other.applied() >= earlier) {
        change = consensus.promote(member);
      }
    }
  }

  private void makeRoomOrAdmit(Member member, Membership now) {
    Member namesake = now.named(member.name()).orElse(null);
    if (namesake == null) {
      change = consensus.admit(member);
    } else if (now.voters().size() > 2 || !now.voters().contains(namesake)) {
      // Never one of the last two, or the other would confirm what only it has.
      change = consensus.remove(namesake);
    }
  }

  /** Tells whether a node has been a member, and another knows that it is one no more. */
  static boolean isRemoved(Status self, List<Status> others) {
    return self.membership().members().contains(self.member())
        && others.stream()
            .map(Status::membership)
            .anyMatch(
                theirs ->
                    theirs.index() > self.membership().index()
                        && !theirs.members().contains(self.member()));
  }
}
